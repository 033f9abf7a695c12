#include "metrics/labels.h"

#include <algorithm>
#include <cmath>
#include <numeric>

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

// The weighted mean of one target or, given a fraction, that weighted quantile of it.
double best_constant(const Labels& labels, std::size_t target, std::optional<double> fraction,
                     bool logarithm) {
  std::vector<std::pair<double, double>> weighted;
  double sum = 0;
  double total = 0;
  for (std::size_t row = 0; row < labels.rows(); ++row) {
    const double y = labels.actual[row][target];
    if (std::isnan(y)) continue;
    sum += labels.weight_of(row) * (logarithm ? std::log1p(y) : y);
    total += labels.weight_of(row);
    if (fraction) weighted.emplace_back(y, labels.weight_of(row));
  }
  std::ranges::sort(weighted);
  double below = 0;
  for (const auto& [y, weight] : weighted) {
    if ((below += weight) >= *fraction * total) return y;
  }
  return logarithm ? std::expm1(sum / total) : sum / total;
}

}  // namespace

Labels Labels::select(RowSpan rows) const {
  Labels part{{0, actual.width}, take_rows(weights, rows)};
  part.actual.values = take_rows(actual.values, rows, actual.width);
  return part;
}

std::vector<double> Labels::constant(const TargetTransform& target, Metric metric,
                                     std::size_t count) const {
  std::vector<double> best(target.width() + 1);  // The last is for labels that the model lacks.
  if (target.is_classes()) {
    for (std::size_t row = 0; row < rows(); ++row)
      best[static_cast<std::size_t>(*actual[row])] += weight_of(row);
    const double total = std::reduce(best.begin(), best.end());
    for (double& frequency : best) frequency /= total;
  }
  const Objective judged = metric == Metric::deviance
                               ? target.objective
                               : Objective{metric == Metric::mae ? Loss::mae : Loss::mse};
  for (std::size_t j = 0; j < target.scales.size(); ++j)
    best[j] = best_constant(*this, j, judged.best_quantile(), metric == Metric::rmsle);
  std::vector<double> predicted(count * target.width());
  for (std::size_t i = 0; i < predicted.size(); ++i) predicted[i] = best[i % target.width()];
  return predicted;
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
  if (target_columns.rows.empty() && use != TargetUse::part) {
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
