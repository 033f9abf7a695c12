#include "objective/target_transform.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "base/fail.h"
#include "base/statistics.h"
#include "options/resolve.h"

namespace tabmlp {
namespace {

constexpr double kLargest = std::numeric_limits<double>::max();

// An output that overflowed on an extreme input still has to give a finite prediction.
double bounded(float output) { return std::isnan(output) ? 0 : std::clamp(output, -1e38F, 1e38F); }

Loss loss_for(const Schema& schema, const Options& options) {
  if (options.loss) return from_name<Loss>(*options.loss);
  if (family_of(options) == Family::perceptron) return Loss::perceptron;
  if (schema.task == Task::classification) return Loss::cross_entropy;
  return family_of(options) == Family::tuned && options.metric == "mae" ? Loss::mae : Loss::mse;
}

void fit_classes(TargetTransform& code, const std::string& name, const Values& column,
                 RowSpan rows) {
  std::vector<bool> present(column.keys.size());
  for (const std::uint32_t row : rows) present[column.codes[row]] = true;
  for (std::size_t key = 0; key < present.size(); ++key) {
    if (!present[key]) continue;
    code.class_keys.push_back(column.keys[key]);
    code.class_labels.push_back(column.labels[key]);
  }
  if (code.width() < 2) {
    fail("the target '{}' has only one class, '{}'; training needs rows of two or more", name,
         code.class_labels[0]);
  }
  if (code.width() > kMaxClasses) {
    fail("the target '{}' has {} classes and the limit is {}; for numbers, use --task regression",
         name, code.width(), kMaxClasses);
  }
}

TargetScale fit_scale(const std::vector<double>& values, bool standardise) {
  if (values.empty()) return {};
  const auto [low, high] = std::ranges::minmax(values);
  const Spread spread = !standardise ? Spread{0, 1}
                        : low < high ? spread_of(values)
                                     : Spread{low, 1};
  return {spread.mean, spread.deviation, (low - spread.mean) / spread.deviation,
          (high - spread.mean) / spread.deviation};
}

}  // namespace

Matrix<double> TargetTransform::actual(std::span<const Values> columns) const {
  const std::size_t rows = columns[0].rows();
  Matrix<double> actual(rows, columns.size());
  if (!is_classes()) {
    for (std::size_t target = 0; target < columns.size(); ++target) {
      for (std::size_t row = 0; row < rows; ++row)
        actual[row][target] = columns[target].numbers[row];
    }
    return actual;
  }
  std::unordered_map<std::string_view, std::size_t> known;
  for (const std::string& key : class_keys) known.emplace(key, known.size());
  std::vector<double> by_code = {kNoValue};
  for (const std::string& key : columns[0].keys) {
    by_code.push_back(static_cast<double>(known.contains(key) ? known[key] : width()));
  }
  for (std::size_t row = 0; row < rows; ++row) *actual[row] = by_code[columns[0].codes[row] + 1];
  return actual;
}

double TargetTransform::scaled(double value, std::size_t target) const {
  if (is_classes()) return value;
  return ((logarithm ? std::log1p(value) : value) - scales[target].centre) /
         scales[target].deviation;
}

double TargetTransform::unscaled(double estimate, std::size_t target) const {
  const double value = estimate * scales[target].deviation + scales[target].centre;
  return std::clamp(logarithm ? std::expm1(value) : value, -kLargest, kLargest);
}

void TargetTransform::add_estimate(const float* row_outputs, double temperature, double share,
                                   double* estimate) const {
  const std::size_t count = width();
  if (!is_classes()) {
    for (std::size_t j = 0; j < count; ++j) {
      double value = bounded(row_outputs[j]);
      if (loss == Loss::poisson) value = std::exp(std::min(value, 700.0));
      estimate[j] += share * (clip ? std::clamp(value, scales[j].low, scales[j].high) : value);
    }
    return;
  }
  if (count == 2) {
    const double logit = outputs() == 1 ? bounded(row_outputs[0])
                                        : bounded(row_outputs[1]) - bounded(row_outputs[0]);
    const double odds = std::exp(-std::abs(logit) / temperature);  // of the less likely class
    estimate[logit > 0 ? 0 : 1] += share * odds / (1 + odds);
    estimate[logit > 0 ? 1 : 0] += share / (1 + odds);
    return;
  }
  // A softmax; over the logarithms of one-against-rest probabilities, it just normalises them.
  thread_local std::vector<double> scores;
  scores.resize(count);
  for (std::size_t j = 0; j < count; ++j) {
    const double z = bounded(row_outputs[j]) / temperature;
    const bool sigmoid = loss == Loss::binary_cross_entropy;
    scores[j] = sigmoid ? std::min(z, 0.0) - std::log1p(std::exp(-std::abs(z))) : z;
  }
  const double top = std::ranges::max(scores);
  double total = 0;
  for (double& score : scores) total += score = std::exp(score - top);
  for (std::size_t j = 0; j < count; ++j) estimate[j] += scores[j] * (share / total);
}

void TargetTransform::finish(std::span<double> estimates) const {
  for (std::size_t target = 0; target < scales.size(); ++target) {
    for (std::size_t i = target; i < estimates.size(); i += scales.size()) {
      estimates[i] = unscaled(estimates[i], target);
    }
  }
}

void TargetTransform::fit_scales(const Matrix<double>& actual, RowSpan rows,
                                 const Options& options) {
  for (std::size_t target = 0; target < scales.size(); ++target) {
    std::vector<double> values;
    for (const std::uint32_t row : rows) {
      const double y = actual[row][target];
      if (!std::isnan(y)) values.push_back(logarithm ? std::log1p(y) : y);
    }
    scales[target] = fit_scale(values, loss != Loss::poisson && options.target_scaling != "none");
  }
}

TargetTransform make_target_transform(const Schema& schema, std::span<const Values> columns,
                                      RowSpan labelled, const Options& options) {
  TargetTransform code;
  code.loss = loss_for(schema, options);
  if (schema.task == Task::classification) {
    fit_classes(code, schema.with_role(Role::target)[0]->name, columns[0], labelled);
    return code;
  }
  const bool tuned = family_of(options) == Family::tuned;
  code.clip = tuned;
  code.logarithm = tuned ? options.metric == "rmsle" : options.target_scaling == "log";
  code.scales.resize(columns.size());
  return code;
}

void fields(Archive& archive, TargetScale& scale) {
  archive("centre", scale.centre);
  archive("deviation", scale.deviation);
  archive("low", scale.low);
  archive("high", scale.high);
  archive.require(std::isfinite(scale.centre) && scale.deviation > 0 && scale.low <= scale.high,
                  "range");
}

void fields(Archive& archive, TargetTransform& code) {
  archive("loss", code.loss);
  archive("class_keys", code.class_keys);
  archive("class_labels", code.class_labels);
  archive("scales", code.scales);
  archive("logarithm", code.logarithm);
  archive("clip", code.clip);
  archive.require(code.class_keys.size() == code.class_labels.size() &&
                      code.class_keys.size() != 1 && code.is_classes() == code.scales.empty(),
                  "classes");
}

}  // namespace tabmlp
