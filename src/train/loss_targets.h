#pragma once

#include "net/examples.h"
#include "train/problem.h"

namespace tabmlp {

// The truth on the networks' scale, with row and class weights multiplied together.
Targets make_loss_targets(const Problem& problem);

}  // namespace tabmlp
