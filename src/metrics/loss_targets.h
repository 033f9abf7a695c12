#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "encode/inputs.h"
#include "metrics/labels.h"

// Turns labels into the targets and row weights that the loss sees.
namespace tabmlp {

// Returns, for each class, a factor for the weights of its rows in the loss. The factors apply the
// option `class_weight`, and bring the mean weight over `rows` to 1. Regression uses only the
// first. The result is empty if all rows weigh the same.
std::vector<double> loss_factors(const Labels& labels, const TargetTransform& target,
                                 const Schema& schema, const Options& options, RowSpan rows);

// With an exposure, the loss sees each target as a rate, and weighs the row by its exposure.
Targets make_loss_targets(const Labels& labels, const TargetTransform& target,
                          std::span<const double> factors);

// Names the first target that the metric, the loss or the scaling cannot take, as a negative count.
std::optional<std::string> target_out_of_range(const Table& table, const Schema& schema,
                                               const Options& options,
                                               const TargetColumns& target_columns);
// Throws that as an error.
void check_target_range(const Table& table, const Schema& schema, const Options& options,
                        const TargetColumns& target_columns);

}  // namespace tabmlp
