#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "encode/inputs.h"

// A rough additive model: a sum of one step function for each feature, fitted by least squares. It
// never predicts. It is a quick judge of whether a feature says something about the targets that
// the features before it did not.
namespace tabmlp {

// One feature, with each row's value replaced by the index of its bin.
struct Binned {
  std::vector<std::uint16_t> bins;
  int count = 0;
};

// Cuts values that are in random order into about `count` bins of equal size. A value that many
// rows share gets a bin of its own, since an exact tie such as a - b = 0 can say more than any
// value near it. Values that are not finite are kept apart too.
void bin_numbers(std::span<const float> values, int count, Binned& binned);

// What a feature's step function would take off the sum of squared residuals of new rows.
struct Gain {
  double amount = 0;
  double z = 0;  // Its significance. For a useless feature, this is about a standard normal.
};

class AdditiveModel {
 public:
  // Starts from the mean target of `rows`. A Binned has an entry for each of those rows, in their
  // order. `classes` is 0 for regression.
  AdditiveModel(const Targets& targets, std::size_t classes, RowSpan rows);

  // A feature that has entries only for the first few rows is judged on those.
  [[nodiscard]] Gain gain(const Binned& feature);
  // The gain of a linear model of the `width` sparse inputs. `rows` are as in the constructor.
  [[nodiscard]] Gain gain(const SparseRows& sparse, int width, RowSpan rows);
  // Fits the feature's step function to the residuals, and takes it off them.
  void add(const Binned& feature);

 private:
  // A row holds its residuals, then the sum of their squares, and then 1. Adding rows up therefore
  // gives all that is needed of a bin, in two vector additions.
  static constexpr int kMostTargets = 6;
  static constexpr int kSquares = kMostTargets;
  static constexpr int kCount = kMostTargets + 1;
  using Row = std::array<float, kMostTargets + 2>;

  void sum_by_bin(const Binned& feature);
  [[nodiscard]] Gain gain_of_sums() const;
  void subtract(const Row& step, Row& row) const;

  int targets_;
  std::vector<Row> rows_;
  std::vector<Row> sums_;  // One for each bin of the latest feature.
};

}  // namespace tabmlp
