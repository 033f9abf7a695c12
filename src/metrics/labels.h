#pragma once

#include <span>
#include <vector>

#include "base/matrix.h"
#include "metrics/accumulator.h"
#include "objective/target_transform.h"

// Reads a table's targets and row weights, and scores predictions against them.
namespace tabmlp {

// The transform with the decision that suits a constant. F1 is best if every row is called
// positive.
TargetTransform for_constant(TargetTransform target, Metric metric);

// The right answers for some rows, to score predictions against.
struct Labels {
  Matrix<double> actual;           // As TargetTransform::actual gives them.
  std::vector<double> weights;     // One for each row, or empty if all are equal.
  std::vector<double> exposure{};  // One for each row, or empty if the model has none.

  [[nodiscard]] std::size_t rows() const { return actual.values.size() / actual.width; }
  [[nodiscard]] double weight_of(std::size_t row) const {
    return weights.empty() ? 1 : weights[row];
  }
  [[nodiscard]] double exposure_of(std::size_t row) const {
    return exposure.empty() ? 1 : exposure[row];
  }
  [[nodiscard]] Labels select(RowSpan rows) const;

  // The constant that does best on these rows under `metric`, as predictions for the `scored` rows.
  // With an exposure, it is a constant rate.
  [[nodiscard]] std::vector<double> constant(const TargetTransform& target, Metric metric,
                                             const Labels& scored) const;

  // In all of these, `predicted` is [row][target.width()].
  [[nodiscard]] Outcomes outcomes(const TargetTransform& target,
                                  std::span<const double> predicted) const {
    return {target.width(), actual.values, predicted, weights, target.objective, target.decision};
  }
  [[nodiscard]] MetricAccumulator accumulate(const TargetTransform& target,
                                             std::span<const double> predicted,
                                             std::optional<Metric> only = {}) const {
    return MetricAccumulator(outcomes(target, predicted), only);
  }
  [[nodiscard]] double score(Metric metric, const TargetTransform& target,
                             std::span<const double> predicted) const {
    return accumulate(target, predicted, metric).score(metric);
  }
  [[nodiscard]] Scores scores(const TargetTransform& target,
                              std::span<const double> predicted) const {
    return accumulate(target, predicted).scores(target.class_labels);
  }
  [[nodiscard]] Scores constant_scores(const TargetTransform& target, Metric metric) const {
    return scores(for_constant(target, metric), constant(target, metric, *this));
  }
};

// A table's target, weight and exposure columns.
struct TargetColumns {
  std::vector<Values> targets;
  std::vector<double> weights;  // Empty if the table has no weight column.
  Rows rows;  // Those that count: they have a target, and a weight and an exposure above zero.
  std::vector<double> exposure{};

  // For every row of the table, whether it counts or not.
  [[nodiscard]] Labels labels(const TargetTransform& target) const {
    return {target.actual(targets), weights, exposure};
  }
};

// Whether the table has the target columns, with some value in the first.
bool has_labels(const Table& table, const Schema& schema);

// Whether the row has a value for any of the targets. It then counts for those that it has.
bool has_target(std::span<const Values> targets, std::size_t row);

// Throws unless the values of the schema's exposure column are 0 or more in every row.
void check_exposure(const Table& table, const Schema& schema, const std::vector<double>& values);
// Reads and checks that column. The result is empty if the schema has none. Given `targets`, a row
// that has none of them needs no exposure either.
std::vector<double> read_exposure(const Table& table, const Schema& schema,
                                  std::span<const Values> targets = {});

// Rows without a target get a notice, except in training, whose own checks warn of them. It is an
// error if no row counts, unless the table is only a part of a larger one.
enum class TargetUse { scoring, training, part };

TargetColumns read_targets(const Table& table, const Schema& schema, int threads,
                           const Context& context, TargetUse use = TargetUse::scoring);

}  // namespace tabmlp
