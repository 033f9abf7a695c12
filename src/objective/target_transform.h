#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "base/archive.h"
#include "encode/inputs.h"
#include "mlp/learner.h"
#include "schema/values.h"
#include "tabmlp/options.h"

namespace tabmlp {

inline constexpr std::size_t kMaxClasses = 10'000;

// How one regression target is scaled.
struct TargetScale {
  double centre = 0;
  double deviation = 1;
  double low = 0, high = 0;  // of the scaled training targets
};

// Translates between the user's targets and a network's outputs, by way of *estimates*: class
// probabilities, or values on the network's scale. Settings are blended as estimates.
struct TargetTransform {
  Loss loss = Loss::mse;

  std::vector<std::string> class_keys;
  std::vector<std::string> class_labels;

  std::vector<TargetScale> scales;
  bool logarithm = false;  // networks learn log(1 + y)
  bool clip = false;       // estimates stay within the training range

  [[nodiscard]] bool is_classes() const { return !class_keys.empty(); }
  [[nodiscard]] std::size_t width() const {  // of estimates
    return is_classes() ? class_keys.size() : scales.size();
  }
  [[nodiscard]] int outputs() const {
    const bool one_logit = class_keys.size() == 2 && loss != Loss::cross_entropy;
    return one_logit ? 1 : static_cast<int>(width());
  }

  // Target columns as numbers or class indices: NaN for a gap, and width() for an unknown label.
  [[nodiscard]] Matrix<double> actual(std::span<const Values> columns) const;
  // Learns each regression target's scale and range from those of `rows` that have it.
  void fit_scales(const Matrix<double>& actual, RowSpan rows, const Options& options);

  [[nodiscard]] double scaled(double value, std::size_t target) const;
  [[nodiscard]] double unscaled(double estimate, std::size_t target) const;

  // Adds `share` of the estimate that one row's outputs give.
  void add_estimate(const float* row_outputs, double temperature, double share,
                    double* estimate) const;
  // Turns estimates [row][width] into predictions, in place.
  void finish(std::span<double> estimates) const;
};

// Takes the classes from `labelled` rows, and leaves the scales to be fitted. `options` are
// resolved.
TargetTransform make_target_transform(const Schema& schema, std::span<const Values> columns,
                                      RowSpan labelled, const Options& options);

void fields(Archive& archive, TargetScale& scale);
void fields(Archive& archive, TargetTransform& code);

}  // namespace tabmlp
