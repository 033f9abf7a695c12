#pragma once

#include <span>
#include <vector>

#include "validation/dataset.h"

namespace tabmlp {

// What multiplies a row's weight in the loss, by class, so that the mean over `rows` is 1.
// Empty if all rows weigh the same.
std::vector<double> loss_factors(const Problem& problem, RowSpan rows);

// What the loss sees of each row: its target on the network's scale, and its weight.
Targets make_loss_targets(const Truth& truth, const TargetCode& target,
                          std::span<const double> factors);

// Refuses negative targets where the metric, the loss or the scaling takes their logarithm.
void check_target_range(const Table& table, const Labels& labels, const Problem& problem);

}  // namespace tabmlp
