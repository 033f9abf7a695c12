#include "metrics/labels.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "schema/rows.h"

namespace tabmlp {
namespace {

// Rows to score need not have the weights that training had.
std::vector<double> read_weights(const Table& table, const Schema& schema, const Context& context) {
  const auto columns = schema.with_role(Role::weight);
  if (columns.empty() || table.find(columns[0]->name) == nullptr) return {};
  std::vector<double> weights =
      std::move(read_values(table, schema, columns, 1, context)[0].numbers);
  const auto bad = std::ranges::find_if(weights, [](double weight) { return !(weight >= 0); });
  if (bad != weights.end()) {
    fail("{}, {}, column '{}': a weight must be a number, 0 or more", table.source(),
         table.place(bad - weights.begin()), columns[0]->name);
  }
  return weights;
}

}  // namespace

Labels Labels::select(RowSpan rows) const {
  Labels part{Matrix<double>(rows.size(), actual.width), {}};
  for (std::size_t j = 0; j < actual.width; ++j) {
    for (std::size_t i = 0; i < rows.size(); ++i) part.actual[i][j] = actual[rows[i]][j];
  }
  for (std::size_t i = 0; !weights.empty() && i < rows.size(); ++i) {
    part.weights.push_back(weights[rows[i]]);
  }
  return part;
}

std::vector<double> Labels::constant(const TargetTransform& target, Metric metric,
                                     std::size_t count) const {
  const bool logarithm = metric == Metric::rmsle;
  std::vector<double> means(target.width() + 1);  // with room for a class that is not the model's
  std::vector<double> totals(actual.width);
  for (std::size_t row = 0; row * actual.width < actual.values.size(); ++row) {
    const double weight = weights.empty() ? 1 : weights[row];
    for (std::size_t j = 0; j < actual.width; ++j) {
      const double y = actual[row][j];
      if (std::isnan(y)) continue;
      totals[j] += weight;
      if (target.is_classes()) {
        means[static_cast<std::size_t>(y)] += weight;
      } else {
        means[j] += weight * (logarithm ? std::log1p(y) : y);
      }
    }
  }
  for (std::size_t j = 0; j < target.width(); ++j) {
    means[j] /= totals[target.is_classes() ? 0 : j];
    if (logarithm) means[j] = std::expm1(means[j]);
  }
  std::vector<double> predicted(count * target.width());
  for (std::size_t i = 0; i < predicted.size(); ++i) predicted[i] = means[i % target.width()];
  return predicted;
}

Scores Labels::scores(const TargetTransform& target, std::span<const double> predicted) const {
  const Outcomes outcomes{target.width(), actual.values, predicted, weights};
  return target.is_classes() ? classification_scores(outcomes, target.class_labels)
                             : regression_scores(outcomes);
}

bool has_target(std::span<const Values> targets, std::size_t row) {
  return std::ranges::any_of(targets,
                             [&](const Values& target) { return !is_missing(target, row); });
}

TargetColumns read_targets(const Table& table, const Schema& schema, int threads,
                           const Context& context, TargetUse use) {
  TargetColumns target_columns{
      read_values(table, schema, schema.with_role(Role::target), threads, context),
      read_weights(table, schema, context),
      {}};
  std::size_t unlabelled = 0;
  for (std::uint32_t row = 0; row < table.rows(); ++row) {
    if (!has_target(target_columns.targets, row)) {
      ++unlabelled;
    } else if (target_columns.weights.empty() || target_columns.weights[row] > 0) {
      target_columns.rows.push_back(row);
    }
  }
  if (target_columns.rows.empty() && use != TargetUse::shard) {
    fail("{} has no row with a value for the target '{}'{}", table.source(),
         schema.with_role(Role::target)[0]->name,
         unlabelled < table.rows() ? " and a weight above zero" : "");
  }
  if (unlabelled > 0 && use != TargetUse::training) {
    context.notice(
        fmt::format("{}: left out {} with no target", table.source(), counted(unlabelled, "row")));
  }
  return target_columns;
}

}  // namespace tabmlp
