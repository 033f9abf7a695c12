#pragma once

#include "ensemble/dataset.h"
#include "mlp/training_run.h"

// Sets up the training of one network on one fold, in two steps. describe() gives it a shape and a
// schedule, which is quick, and is enough to tell its cost. initialise() gives it weights.
namespace tabmlp {

struct MlpRun : TrainingRun {
  std::size_t configuration = 0;
  std::size_t fold = 0;
  TargetEncoder target_encoder;
};

void describe(MlpRun& run, const PlainMlpConfig& config, const Dataset& dataset);
void describe(MlpRun& run, const TunedMlpConfig& config, const Dataset& dataset);

void initialise(MlpRun& run, const PlainMlpConfig& config, const Dataset& dataset);
void initialise(MlpRun& run, const TunedMlpConfig& config, const Dataset& dataset);

}  // namespace tabmlp
