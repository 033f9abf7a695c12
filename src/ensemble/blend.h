#pragma once

#include <span>
#include <vector>

#include "base/thread_pool.h"
#include "ensemble/calibration.h"
#include "mlp/early_stopping.h"
#include "validation/dataset.h"

namespace tabmlp {

// How settings are combined: one temperature and one share for each, and then a calibration.
struct Blend {
  std::vector<double> temperatures;
  std::vector<double> shares;
  Calibration calibration;
};

struct Blending {
  Blend blend;  // chosen by all folds
  // For each split, its valid rows' estimates [row][width] under the epochs and the blend that the
  // deciding folds chose, and so free of any choice that fits those rows.
  std::vector<std::vector<double>> out_of_fold;
};

// `stoppings` are setting after setting, split after split. Only tuned classifiers get temperatures
// and a calibration.
Blending blend_settings(const Dataset& dataset, std::span<const EarlyStopping> stoppings,
                        ThreadPool& pool);

}  // namespace tabmlp
