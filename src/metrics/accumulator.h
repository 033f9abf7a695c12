#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "metrics/class_counts.h"
#include "objective/decision.h"
#include "objective/objective.h"

// Computes the metrics of metric.h from predictions and the right answers.
namespace tabmlp {

// Predictions beside the right answers.
struct Outcomes {
  std::size_t width = 1;  // The number of targets, or of classes.
  // For regression this is [row][width], and each target is scored on the rows where it is not NaN.
  // For classification it is each row's class index, or `width` for a label that the model lacks.
  std::span<const double> actual;
  std::span<const double> predicted;       // [row][width]: values, or class probabilities.
  std::span<const double> weights{};       // One for each row, or empty if all are equal.
  Objective objective{};                   // It gives the task and the deviance.
  Decision decision{};                     // It gives the positive class, and the labels unless
  std::span<const std::int32_t> labels{};  // they are given here.

  [[nodiscard]] double weight_of(std::size_t row) const {
    return weights.empty() ? 1 : weights[row];
  }
};

// Computes every score, by way of weighted sums that can be added across parts of a table. Adding
// is exact for all metrics but those that rank rows. They do so within each part, so parts must be
// random.
class MetricAccumulator {
 public:
  MetricAccumulator() = default;
  // With `only`, it spends no time on what other metrics need.
  explicit MetricAccumulator(const Outcomes& outcomes, std::optional<Metric> only = {});

  MetricAccumulator& operator+=(const MetricAccumulator& other);

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] double score(Metric metric) const;
  // All metrics that apply. `classes` names the classes, and is empty for regression.
  [[nodiscard]] Scores scores(std::span<const std::string> classes) const;

  friend void fields(Archive& archive, MetricAccumulator& accumulator);

 private:
  void add_target(Metric metric, const Outcomes& outcomes, std::size_t target);
  void add_log_loss(const Outcomes& outcomes);
  void add_labels(const Outcomes& outcomes, bool with_confusion);
  void add_ranking(const Outcomes& outcomes, std::size_t k);
  [[nodiscard]] std::size_t at(Metric metric, std::size_t column) const {
    return static_cast<std::size_t>(metric) * means_.size() + column;
  }

  std::size_t rows_ = 0;
  // These two are [metric][target or class]. R2's sum is of squared distances from `means_`.
  std::vector<double> sums_, weights_;
  std::vector<double> means_;      // Each target's mean.
  std::vector<double> confusion_;  // [actual][predicted], with a last row for unknown labels.
  ClassCounts counts_;             // These too have a last class for unknown labels.
  std::optional<std::size_t> positive_;
};

}  // namespace tabmlp
