#pragma once

#include <vector>

#include "encode/encoder.h"
#include "objective/target_transform.h"

namespace tabmlp {

// Turns typed columns into the numbers that members learn from. It is fitted on some training rows.
struct Preprocessor {
  Encoder encoder;
  TargetTransform target;
  std::vector<double> loss_factors;  // See metrics/loss_targets.h.
};

// A preprocessor, and every row as it encodes them.
struct Encoded : Preprocessor {
  Inputs inputs;
  Targets targets;
};

}  // namespace tabmlp
