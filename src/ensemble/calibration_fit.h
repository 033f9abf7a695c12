#pragma once

#include <span>
#include <vector>

#include "encode/inputs.h"
#include "ensemble/calibration.h"

// Fits the calibration of a blend. Probabilities are [row][class].
namespace tabmlp {

// Some rows, each with the weight of all the rows that it stands for.
struct WeightedRows {
  Rows rows;
  std::vector<float> weights;
};

// Samples at most `most` rows of each class, so that a rare class loses none. The result holds
// indices into `rows`.
WeightedRows sample_by_class(RowSpan rows, const Targets& targets, std::size_t classes,
                             std::size_t most);

// Finds the calibration with the least log-loss, under a weak prior, for rows that the members did
// not train on. Each class's mean probability then nearly equals its frequency in those rows.
Calibration fit_calibration(const Matrix<float>& probabilities,
                            std::span<const std::int32_t> labels, std::span<const float> weights);

// Adapts a calibration to the average over folds. A validation row is predicted by the members of
// one fold, but the model averages all folds, and an average is less confident than its parts.
// `parts` has each fold's probabilities for the same rows, and `average` is their mean. The result
// gives `average` the parts' mean probabilities under `validated`, and is just so confident that,
// if it were the truth, the parts would be calibrated: their log-loss would equal their entropy. No
// labels are needed, so the rows may be training rows.
Calibration transfer_calibration(const Calibration& validated,
                                 std::span<const std::vector<double>> parts,
                                 std::span<const double> average, std::span<const float> weights);

// Keeps a calibration's exponent, and finds the factors under which each class's mean probability
// over these rows equals its frequency among them.
Calibration match_frequencies(double exponent, std::span<const double> probabilities,
                              std::span<const double> labels, std::span<const float> weights);

// Finds the factor for each regression target that brings its mean estimate to its mean value.
class MeanMatcher {
 public:
  explicit MeanMatcher(std::size_t targets) : actual_(targets), estimated_(targets) {}

  void add_targets(const Targets& targets, RowSpan rows);
  void add_estimates(const Targets& targets, RowSpan rows, std::span<const double> estimates) {
    add(estimated_, targets, rows, estimates);
  }
  [[nodiscard]] double factor(std::size_t target) const;  // It is 1 unless both means are positive.

 private:
  struct Mean {
    double sum = 0, weight = 0;
  };
  static void add(std::vector<Mean>& means, const Targets& targets, RowSpan rows,
                  std::span<const double> values);

  std::vector<Mean> actual_, estimated_;
};

}  // namespace tabmlp
