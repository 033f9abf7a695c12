#pragma once

#include "ensemble/mlp_member.h"
#include "mlp/learner.h"

// The parts of a tuned network's set-up that need no Dataset.
namespace tabmlp {

// Shapes all but the outputs. The learner must have its features and rows.
void shape_network(Learner& learner, const TunedMlpConfig& tuned, const InputShape& shape,
                   const InputChoice& choice);

// All but the objective.
TrainConfig train_config(const TunedMlpConfig& tuned, int batch_size);

void initialise_network(Learner& learner, const TunedMlpConfig& tuned);

}  // namespace tabmlp
