#pragma once

#include <optional>
#include <vector>

#include "ensemble/dataset.h"

// Trains the networks that tell which rows have larger residuals; see distribution.h.
namespace tabmlp {

// How badly the factors exp(power * log) explain the sizes of residuals: their mean gamma loss at
// the best common scale. Sizes that are NaN do not count.
double scale_loss(double power, std::span<const double> logs, std::span<const double> sizes);

struct ScaleJob {
  RowSpan rows;
  // For each of the rows: the networks' own inputs, and each target's absolute residual over the
  // usual one at its prediction, which is NaN if the target is missing.
  std::vector<float> inputs;
  std::vector<double> sizes;
  std::optional<Clock::time_point> deadline;
};

struct ScaleNetworks {
  std::vector<TrainedMlp> networks;  // There are none if they would not help on new rows.
  double shrinkage = 1;
  // [row][target]: the factor from a network that did not train on the row. Without networks, it
  // is 1.
  std::vector<double> factors;
};

ScaleNetworks fit_scale_networks(const ScaleJob& job, const Dataset& dataset, ThreadPool& pool,
                                 const Context& context);

}  // namespace tabmlp
