#pragma once

#include <span>
#include <vector>

#include "validation/dataset.h"

namespace tabmlp {

// What multiplies a row's weight in the loss, by class, so that the mean over `rows` is 1.
// Empty if all rows weigh the same.
std::vector<double> loss_factors(const Dataset& dataset, RowSpan rows);

// What the loss sees of each row: its target on the network's scale, and its weight.
Targets make_loss_targets(const Labels& labels, const TargetTransform& target,
                          std::span<const double> factors);

// Refuses negative targets where the metric, the loss or the scaling takes their logarithm.
void check_target_range(const Table& table, const TargetColumns& target_columns,
                        const Dataset& dataset);

}  // namespace tabmlp
