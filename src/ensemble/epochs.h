#pragma once

#include "ensemble/mlp_run.h"

namespace tabmlp {

// Early stopping keeps the epoch at which a network is best alone. But much of what it gets wrong
// by training on is noise that an ensemble averages away. So this lets each finished run keep its
// last weights instead, if on its deciders' rows those do better beside the other configurations.
void choose_epochs_together(MlpRuns& runs, const Dataset& dataset, ThreadPool& pool);

}  // namespace tabmlp
