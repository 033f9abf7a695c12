#pragma once

#include <span>
#include <vector>

#include "encode/inputs.h"
#include "metrics/labels.h"

// Turns labels into the targets and row weights that the loss sees.
namespace tabmlp {

// Returns, for each class, a factor for the weights of its rows in the loss. The factors apply the
// option `class_weight`, and bring the mean weight over `rows` to 1. Regression uses only the
// first. The result is empty if there are neither row weights nor class weights.
std::vector<double> loss_factors(const Labels& labels, const TargetTransform& target,
                                 const Schema& schema, const Options& options, RowSpan rows);

Targets make_loss_targets(const Labels& labels, const TargetTransform& target,
                          std::span<const double> factors);

// Refuses negative targets where the metric, the loss or the scaling takes their logarithm.
void check_target_range(const Table& table, const Schema& schema, const Options& options,
                        const TargetColumns& target_columns);

}  // namespace tabmlp
