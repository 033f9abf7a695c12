#pragma once

#include <span>
#include <vector>

#include "encode/inputs.h"
#include "ensemble/calibration.h"

// Fits the calibration of a classifier's blend. Probabilities are [row][class].
namespace tabmlp {

// Some rows, each with the weight of all the rows that it stands for.
struct WeightedRows {
  Rows rows;
  std::vector<float> weights;
};

// Keeps at most `most` of the rows of each class, so that a rare class keeps all of its own. The
// result holds places among `rows`.
WeightedRows sample_by_class(RowSpan rows, const Targets& targets, std::size_t classes,
                             std::size_t most);

// The calibration of least log-loss on rows that the members did not train on. Each class's mean
// probability then equals its share of those rows.
Calibration fit_calibration(const Matrix<float>& probabilities,
                            std::span<const std::int32_t> labels, std::span<const float> weights);

// Validation sees one member of each setting, but the model averages several, which is less
// confident than any of them. This gives the calibration under which that average has the same mean
// probabilities and the same entropy as its `parts` have under `validated`. It needs no labels, so
// it can be measured on training rows.
Calibration transfer_calibration(const Calibration& validated,
                                 std::span<const std::vector<double>> parts,
                                 std::span<const double> average, std::span<const float> weights);

// Keeps a calibration's exponent, and finds the factors under which each class's mean probability
// over these rows equals its frequency among them.
Calibration match_frequencies(double exponent, std::span<const double> probabilities,
                              std::span<const double> labels, std::span<const float> weights);

}  // namespace tabmlp
