#pragma once

#include <span>
#include <vector>

#include "mlp/inference.h"
#include "objective/target_transform.h"

// The conditional distribution of a regression's targets, from which quantiles and intervals come.
// On the scale of estimates, a row's quantile is
//
//   prediction + growth(prediction) * factor(row) * residual quantile(prediction)
//
// The growth is a power of the prediction. It takes few rows to learn, and holds beyond their
// range. The residual quantiles are tabulated for bins of the prediction, so both their spread and
// their skew can change with it further. Small networks give the factor, for what the row's cells
// say beyond that. The factors are positive and the table is sorted, so quantiles never cross.
namespace tabmlp {

// The networks' outputs are logarithms of the factor, and their mean is kept within this size.
inline constexpr double kLargestLogFactor = 3;

// The networks read two values of each target's prediction: this one, from its position among the
// bins, and the prediction itself, smoothly clipped.
constexpr double position_input(double position, std::size_t bins) {
  return 3 * (position / static_cast<double>(bins) - 0.5);
}

// How the size of a target's residuals grows with its prediction, in the user's units.
struct Growth {
  double power = 0;
  double offset = 1;  // Predictions below about this one have residuals of the same size.

  [[nodiscard]] double at(double prediction) const {
    return power == 0 ? 1 : std::pow(1 + std::max(prediction, 0.0) / offset, power);
  }
};

struct Distribution {
  std::vector<Growth> growths;  // One for each target. Version 1 has none.
  // [target][bin]: the middle prediction of each bin, ascending. Version 1 had one bin and no
  // centre.
  std::vector<double> centres;
  std::vector<double> residuals;  // [target][bin][quantile], evenly spaced from 0 to 1.
  std::vector<TrainedMlp> networks;
  double shrinkage = 1;  // It multiplies the mean of the networks' outputs.
  // What each target can be, in the user's units: its least and greatest value, which may be
  // infinite, and 1 if it is one of a few whole numbers. Version 1 has none of these.
  std::vector<double> floors, ceilings;
  std::vector<std::int32_t> whole;

  [[nodiscard]] bool empty() const { return residuals.empty(); }
  [[nodiscard]] std::size_t bins(std::size_t targets) const {
    return std::max<std::size_t>(1, centres.size() / targets);
  }
  // Where each prediction [row][target] lies among the centres. Halfway from bin 2 to 3 is 2.5.
  [[nodiscard]] std::vector<double> positions(const TargetTransform& target,
                                              std::span<const double> predictions) const;
  // The networks' own inputs [row][2 * target].
  [[nodiscard]] std::vector<float> network_inputs(const TargetTransform& target,
                                                  std::span<const double> predictions) const;
  // One quantile of the residuals, [target][bin].
  [[nodiscard]] Matrix<double> residual_quantile(std::size_t targets, double level) const;

  // Returns [row][target][level] for all rows of the inputs, whose predictions are given.
  [[nodiscard]] std::vector<double> quantiles(const TargetTransform& target, const Inputs& inputs,
                                              std::span<const double> predictions,
                                              std::span<const double> levels, ThreadPool& pool,
                                              const Context& context) const;
};

// The value at a position among some values, as Distribution::positions() gives it.
inline double interpolate_bins(std::span<const double> values, double position) {
  const auto below = static_cast<std::size_t>(position);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)],
                   position - static_cast<double>(below));
}

void fields(Archive& archive, Growth& growth);
void archive_distribution(Archive& archive, Distribution& distribution, std::size_t targets);

}  // namespace tabmlp
