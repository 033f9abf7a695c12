#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tabmlp/tune.h"

// A trial is one training run with one choice of options. This header lets a caller, such as the
// distributed trainer, decide where the trials of a search run.
namespace tabmlp {

struct TrialResult {
  std::optional<TrainedModel> model;
  std::string failure;  // If the trial diverged, this says so, and the search goes on.
  double seconds = 0;
};

// Trains one model. Divergence is recorded in the result, and any other error is thrown.
TrialResult run_trial(const Table& table, const Options& options, const Context& context,
                      const Table* valid);

struct TrialRunner {
  std::size_t width = 1;  // How many trials run at once.
  // Runs a batch of trials, and returns their results in the same order.
  std::function<std::vector<TrialResult>(const std::vector<Options>&, const Context&)> run;
};

// Works as tune() does, but `runner` runs the trials.
Tuning tune_with(const TrialRunner& runner, const Table& table, const Options& options,
                 const std::vector<std::string>& sweeps, const Context& context);

}  // namespace tabmlp
