#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "base/archive.h"
#include "base/matrix.h"
#include "objective/decision.h"
#include "objective/objective.h"
#include "schema/values.h"

// Translates between the user's targets and what members learn. A value takes three forms:
//
//   output      what a member computes, such as a logit
//   estimate    an output after the inverse link: a probability, or a value on the scaled target
//   prediction  an estimate in the user's units, times the row's exposure if there is one
//
// An ensemble averages its members' estimates.
namespace tabmlp {

inline constexpr std::size_t kMaxClasses = 10'000;

// How a target is brought to a size that suits a network.
enum class TargetScaling {
  none,
  standard,  // It gets a mean of 0 and a standard deviation of 1.
  robust,  // As `standard`, but by the median and the quartiles where outliers inflate the spread.
  mean,    // It is divided by its mean, so that it stays positive for the log link.
};

// What a preset asks of the target transform.
struct TargetConfig {
  Objective objective;
  bool logarithm = false;  // Members learn log(1 + y).
  TargetScaling scaling = TargetScaling::standard;
  bool clip = false;  // Networks' estimates stay within the range of the training targets.
};

// How one regression target is scaled.
struct TargetScale {
  double centre = 0;
  double deviation = 1;
  double low = 0, high = 0;     // The range of the training targets, after scaling.
  bool never_negative = false;  // A prediction below zero is raised to zero.
};

struct TargetTransform : TargetConfig {
  // A classifier's classes, in the form in which cells are compared and as the user spelled them.
  std::vector<std::string> class_keys{};
  std::vector<std::string> class_labels{};
  std::vector<TargetScale> scales{};  // A regression has one for each target.
  Decision decision{};

  [[nodiscard]] bool is_classes() const { return !class_keys.empty(); }
  // The number of estimates for one row.
  [[nodiscard]] std::size_t width() const {
    return is_classes() ? class_keys.size() : scales.size();
  }
  // The number of outputs for one row.
  [[nodiscard]] int outputs() const {
    return class_keys.size() == 2 && objective.traits().one_vs_rest ? 1 : static_cast<int>(width());
  }

  // Returns target columns as numbers or class indices, [row][target]. A missing value is NaN, and
  // a label that is not one of the classes is width().
  [[nodiscard]] Matrix<double> actual(std::span<const Values> columns) const;
  // Learns each regression target's scale and range from those of `rows` that have it. With
  // `exposure`, here and below, the target that members learn is a rate: the user's, over exposure.
  void fit_scales(const Matrix<double>& actual, std::span<const double> exposure, RowSpan rows);

  [[nodiscard]] double scaled(double value, std::size_t target) const;

  // Whether a member's estimates stay within the range of the training targets. Under the log link
  // even a linear model's do, since its errors grow exponentially.
  [[nodiscard]] bool clips(bool may_clip) const {
    return clip && (may_clip || objective.traits().link == Link::log);
  }

  // Applies the inverse link to one row's outputs, and adds the result times `weight` to
  // `estimate`. A classifier's outputs are first divided by `temperature`.
  void add_estimate(const float* row_outputs, double temperature, double weight, double* estimate,
                    bool may_clip = true) const;
  // Turns estimates [row][width] into predictions, in place.
  void finish(std::span<double> estimates, std::span<const double> exposure = {}) const;
  // Takes one member's outputs [row][output] all the way to predictions [row][width].
  [[nodiscard]] std::vector<double> predictions(std::span<const float> raw_outputs,
                                                std::span<const double> exposure = {}) const;
};

// Takes the classes from the `labelled` rows, and leaves the scales and the decision to be set.
TargetTransform make_target_transform(const TargetConfig& config, const Schema& schema,
                                      std::span<const Values> columns, RowSpan labelled);

void fields(Archive& archive, TargetScale& scale);
void fields(Archive& archive, TargetTransform& transform);

}  // namespace tabmlp
