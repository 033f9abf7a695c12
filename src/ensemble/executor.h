#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "mlp/device.h"
#include "tabmlp/tune.h"

// train() and tune(), with the work done elsewhere.
namespace tabmlp {

struct Executor {
  MakeBackend make_backend = local_backend;
  std::optional<int> cores{};  // that train, if not this call's threads
  std::optional<Sampling> sampling{};
};

TrainedModel train_at(const Executor& executor, const Table& table, const Options& options,
                      const Context& context, const Table* valid);

// One trial's divergence is its result, and not the search's.
struct TrialResult {
  std::optional<TrainedModel> model;
  std::string failure;
  double seconds = 0;
};

TrialResult run_trial(const Table& table, const Options& options, const Context& context,
                      const Table* valid);

struct TrialRunner {
  std::size_t width = 1;  // how many run at once
  std::function<std::vector<TrialResult>(const std::vector<Options>&, const Context&)> run;
};

Tuning tune_with(const TrialRunner& runner, const Table& table, const Options& options,
                 const std::vector<std::string>& sweeps, const Context& context);

}  // namespace tabmlp
