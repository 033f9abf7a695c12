#pragma once

#include <vector>

#include "ensemble/calibration.h"
#include "ensemble/dataset.h"

// Blending chooses how much each configuration counts, from its outputs on validation rows.
namespace tabmlp {

struct Blend {
  std::vector<double> temperatures;  // One for each configuration. Its logits are divided by it.
  std::vector<double> weights;       // One for each configuration. They add up to 1.
  Calibration calibration;           // It applies to the weighted mean.
  std::vector<double>
      factors;  // Under the log link, each target's estimates are multiplied by one.
};

struct Blending {
  Blend blend;  // The model's, which is chosen on the validation rows of all folds.
  // For each fold, the estimates [row][width] of its validation rows under the blend that its
  // deciders chose. No choice was fitted to these rows, so they give a fair score.
  std::vector<std::vector<double>> out_of_fold;
};

Blending blend_members(const Dataset& dataset, const FoldResults& results, ThreadPool& pool);

}  // namespace tabmlp
