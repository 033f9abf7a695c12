#pragma once

#include <span>
#include <vector>

#include "base/archive.h"

namespace tabmlp {

// Corrects a blend's probabilities: each p becomes factor * p^exponent, and a row's then add up to
// 1 again. On the scale of logits, that is one temperature and an intercept for each class.
struct Calibration {
  double exponent = 1;
  std::vector<double> factors{};  // for each class; empty if probabilities stay as they are

  void apply(std::span<double> probabilities) const;  // [row][class], in place
};

void fields(Archive& archive, Calibration& calibration);

}  // namespace tabmlp
