#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "ensemble/mlp_run.h"
#include "mlp/backend.h"

// Fits a preset's members: each configuration on each fold.
namespace tabmlp {

// Where networks are trained. By default that is on this machine, as the option `device` says.
struct Executor {
  std::function<std::unique_ptr<Backend>(const Dataset&, MlpRuns&, ThreadPool&)> make_backend{};
  std::optional<int> cores{};  // How many train, if those are not this call's threads.
};

Learners learners_of(MlpRuns& runs);

// One run for each fold and each configuration that is a network, ready for its first step.
MlpRuns plan_runs(const Dataset& dataset, std::span<const MemberConfig> configs, ThreadPool& pool,
                  const Context& context);

// Trains the runs to their end, and returns the seconds that this took.
double train_runs(MlpRuns& runs, const Dataset& dataset, const Executor& executor,
                  std::optional<Clock::time_point> deadline, ThreadPool& pool,
                  const Context& context);

struct FittedMembers {
  FoldResults results;
  double loop_seconds = 0;
};

// Fits each of the preset's configurations on each fold. With a deadline, it leaves out those that
// could not train usefully before then.
FittedMembers fit_members(const Dataset& dataset, const Executor& executor,
                          std::optional<Clock::time_point> deadline, ThreadPool& pool,
                          const Context& context);

}  // namespace tabmlp
