#pragma once

#include "net/examples.h"
#include "train/problem.h"

namespace tabmlp {

// The truth on the networks' scale, with row and class weights multiplied together.
Targets make_loss_targets(const Problem& problem);

// Refuses negative targets where the metric, the loss or the scaling takes their logarithm.
void check_target_range(const Table& table, const Labels& labels, const Problem& problem);

}  // namespace tabmlp
