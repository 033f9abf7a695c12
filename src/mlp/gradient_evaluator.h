#pragma once

#include "mlp/cpu/stepper.h"

namespace tabmlp {

// Computes a learner's loss and gradient without updating it, for an optimiser outside the engine.
class GradientEvaluator : private cpu::Stepper {
 public:
  explicit GradientEvaluator(Learner& learner) : Stepper(cpu::best_kernels(), learner, 1, true) {}

  using Stepper::compute_gradient;
  using Stepper::gradient;
};

}  // namespace tabmlp
