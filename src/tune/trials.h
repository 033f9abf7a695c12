#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tabmlp/tune.h"

// A trial is one training with one choice of options. The caller decides where trials run.
namespace tabmlp {

struct TrialResult {
  std::optional<TrainedModel> model;
  std::string failure;  // If the trial diverged, this says so, and the search goes on.
  double seconds = 0;
};

TrialResult run_trial(const Table& table, const Options& options, const Context& context,
                      const Table* valid);

struct TrialRunner {
  std::size_t width = 1;  // How many trials run at once.
  std::function<std::vector<TrialResult>(const std::vector<Options>&, const Context&)> run;
};

// As tune(), with its trials run by `runner`.
Tuning tune_with(const TrialRunner& runner, const Table& table, const Options& options,
                 const std::vector<std::string>& sweeps, const Context& context);

}  // namespace tabmlp
