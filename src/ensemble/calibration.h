#pragma once

#include <span>
#include <vector>

#include "base/archive.h"

namespace tabmlp {

// Corrects a blend's class probabilities. Each probability p becomes factor * p^exponent, and each
// row is then scaled to add up to 1. For logits, that is temperature scaling with a bias for each
// class. calibration_fit.h finds the values.
struct Calibration {
  double exponent = 1;
  std::vector<double> factors{};  // One for each class, or empty to change nothing.

  void apply(std::span<double> probabilities) const;  // [row][class], in place.
};

void fields(Archive& archive, Calibration& calibration);

}  // namespace tabmlp
