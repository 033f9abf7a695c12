#pragma once

#include <span>
#include <vector>

#include "encode/inputs.h"
#include "metrics/accumulator.h"
#include "metrics/scores.h"
#include "objective/target_transform.h"
#include "tabmlp/scores.h"

namespace tabmlp {

// The right answers for some rows, to score predictions against.
struct Labels {
  Matrix<double> actual;        // as TargetTransform::actual gives them
  std::vector<double> weights;  // empty if all are equal

  [[nodiscard]] std::size_t rows() const { return actual.values.size() / actual.width; }
  [[nodiscard]] Labels select(RowSpan rows) const;

  // These rows' mean or class shares, as predictions for `count` rows. RMSLE takes the mean
  // logarithm.
  [[nodiscard]] std::vector<double> constant(const TargetTransform& target, Metric metric,
                                             std::size_t count) const;

  // `predicted` is [row][target.width()], for every row.
  [[nodiscard]] Scores scores(const TargetTransform& target,
                              std::span<const double> predicted) const;
  [[nodiscard]] Scores constant_scores(const TargetTransform& target, Metric metric) const {
    return scores(target, constant(target, metric, rows()));
  }
  [[nodiscard]] MetricAccumulator accumulate(const TargetTransform& target,
                                             std::span<const double> predicted) const {
    return accumulate_metrics({target.width(), actual.values, predicted, weights},
                              target.class_labels);
  }
  [[nodiscard]] double score(Metric metric, const TargetTransform& target,
                             std::span<const double> predicted) const {
    return tabmlp::score(metric, {target.width(), actual.values, predicted, weights});
  }
};

// A table's targets and weights, and the rows that count: those with a target and some weight.
struct TargetColumns {
  std::vector<Values> targets;
  std::vector<double> weights;  // empty if the table has no weight column
  std::vector<std::uint32_t> rows;
};

// Whether the row has a value for any of the targets. It then counts for those that it has.
bool has_target(std::span<const Values> targets, std::size_t row);

// Rows without a target get a notice, except in training, whose own checks warn of them. It is an
// error if no row counts, except in a shard, which is only part of a table.
enum class TargetUse { scoring, training, shard };

TargetColumns read_targets(const Table& table, const Schema& schema, int threads,
                           const Context& context, TargetUse use = TargetUse::scoring);

}  // namespace tabmlp
