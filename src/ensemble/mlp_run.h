#pragma once

#include <deque>

#include "ensemble/dataset.h"
#include "mlp/training_run.h"

// Sets up the training of one network on one fold, in two steps. describe() gives it a shape and a
// schedule, which is quick, and is enough to tell its cost. initialise() gives it weights.
namespace tabmlp {

struct MlpRun : TrainingRun {
  std::size_t configuration = 0;
  std::size_t fold = 0;
  std::size_t split = 0;  // See ValidationPlan::split().
  TargetEncoder target_encoder;
};

using MlpRuns = std::deque<MlpRun>;  // Runs point to each other, so they must stay in place.

void describe(MlpRun& run, const PlainMlpConfig& config, const Dataset& dataset);
void describe(MlpRun& run, const TunedMlpConfig& config, const Dataset& dataset);

void initialise(MlpRun& run, const PlainMlpConfig& config, const Dataset& dataset);
void initialise(MlpRun& run, const TunedMlpConfig& config, const Dataset& dataset);

template <class Config>
concept NetworkConfig = requires(MlpRun run, Config config, Dataset dataset) {
  describe(run, config, dataset);
};

// One run for each fold and each configuration that is a network, still without weights. Those of a
// configuration are consecutive.
MlpRuns describe_runs(const Dataset& dataset, std::span<const MemberConfig> configs);

}  // namespace tabmlp
