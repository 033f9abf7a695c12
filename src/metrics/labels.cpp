#include "metrics/labels.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/fail.h"
#include "schema/rows.h"

namespace tabmlp {
namespace {

void check_not_negative(const Table& table, const ColumnSchema& column,
                        const std::vector<double>& values, std::string_view noun) {
  const auto bad = std::ranges::find_if(values, [](double value) { return !(value >= 0); });
  if (bad == values.end()) return;
  fail("{}, {}, column '{}': {} must be a number, 0 or more", table.source(),
       table.place(bad - values.begin()), column.name, noun);
}

// Rows to score need not have the weights that training had.
std::vector<double> read_weights(const Table& table, const Schema& schema, const Context& context) {
  const auto columns = schema.with_role(Role::weight);
  if (columns.empty() || table.find(columns[0]->name) == nullptr) return {};
  std::vector<double> weights =
      std::move(read_values(table, schema, columns, 1, context)[0].numbers);
  check_not_negative(table, *columns[0], weights, "a weight");
  return weights;
}

// The weighted mean of one target or, given a fraction, that weighted quantile of it.
double best_constant(const Labels& labels, std::size_t target, std::optional<double> fraction,
                     bool logarithm) {
  std::vector<std::pair<double, double>> weighted;
  double sum = 0;
  double total = 0;
  for (std::size_t row = 0; row < labels.rows(); ++row) {
    const double y = labels.actual[row][target] / labels.exposure_of(row);
    if (std::isnan(y)) continue;
    const double weight = labels.weight_of(row) * labels.exposure_of(row);
    sum += weight * (logarithm ? std::log1p(y) : y);
    total += weight;
    if (fraction) weighted.emplace_back(y, weight);
  }
  std::ranges::sort(weighted);
  double below = 0;
  for (const auto& [y, weight] : weighted) {
    if ((below += weight) >= *fraction * total) return y;
  }
  return logarithm ? std::expm1(sum / total) : sum / total;
}

}  // namespace

TargetTransform for_constant(TargetTransform target, Metric metric) {
  Decision& decision = target.decision;
  if (metric == Metric::f1 && decision.positive_of(target.width())) decision.threshold = 0;
  return target;
}

Labels Labels::select(RowSpan rows) const {
  Labels part{{0, actual.width}, take_rows(weights, rows), take_rows(exposure, rows)};
  part.actual.values = take_rows(actual.values, rows, actual.width);
  return part;
}

std::vector<double> Labels::constant(const TargetTransform& target, Metric metric,
                                     const Labels& scored) const {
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
  std::vector<double> predicted(scored.rows() * target.width());
  for (std::size_t i = 0; i < predicted.size(); ++i)
    predicted[i] = best[i % target.width()] * scored.exposure_of(i / target.width());
  return predicted;
}

bool has_labels(const Table& table, const Schema& schema) {
  const auto targets = schema.with_role(Role::target);
  if (std::ranges::any_of(targets, [&](auto* target) { return !table.find(target->name); })) {
    return false;
  }
  const Values values = read_values(table, schema, targets, 1, {}).front();
  return !values.keys.empty() || count_present(values.numbers) > 0;
}

bool has_target(std::span<const Values> targets, std::size_t row) {
  return std::ranges::any_of(targets,
                             [&](const Values& target) { return !is_missing(target, row); });
}

void check_exposure(const Table& table, const Schema& schema, const std::vector<double>& values) {
  check_not_negative(table, schema.column(schema.exposure.value()), values, "an exposure");
}

std::vector<double> read_exposure(const Table& table, const Schema& schema,
                                  std::span<const Values> targets) {
  if (!schema.exposure) return {};
  std::vector<double> values =
      read_silently(table, schema, schema.column(*schema.exposure)).numbers;
  for (std::size_t row = 0; !targets.empty() && row < values.size(); ++row) {
    if (!has_target(targets, row)) values[row] = 0;
  }
  check_exposure(table, schema, values);
  return values;
}

TargetColumns read_targets(const Table& table, const Schema& schema, int threads,
                           const Context& context, TargetUse use) {
  TargetColumns target_columns{
      read_values(table, schema, schema.with_role(Role::target), threads, context),
      read_weights(table, schema, context),
      {}};
  target_columns.exposure = read_exposure(table, schema, target_columns.targets);
  const auto& [targets, weights, rows, exposure] = target_columns;
  std::size_t unlabelled = 0;
  for (std::uint32_t row = 0; row < table.rows(); ++row) {
    const auto is_not_zero = [&](const Values& target) {
      return std::abs(target.numbers[row]) > 0;
    };
    if (!has_target(targets, row)) {
      ++unlabelled;
    } else if (!weights.empty() && weights[row] == 0) {
      continue;
    } else if (exposure.empty() || exposure[row] > 0) {
      target_columns.rows.push_back(row);
    } else if (std::ranges::any_of(targets, is_not_zero)) {
      fail(
          "{}, {}, column '{}': the exposure is 0, but the target is not; correct or remove the "
          "row",
          table.source(), table.place(row), schema.exposure.value_or(""));
    }
  }
  if (rows.empty() && use != TargetUse::part) {
    fail("{} has no row with a value for the target '{}'{}", table.source(),
         schema.with_role(Role::target)[0]->name,
         unlabelled == table.rows() ? ""
         : exposure.empty()         ? " and a weight above zero"
                                    : " and a weight and an exposure above zero");
  }
  if (unlabelled > 0 && use != TargetUse::training) {
    context.notice(
        fmt::format("{}: left out {} with no target", table.source(), counted(unlabelled, "row")));
  }
  return target_columns;
}

}  // namespace tabmlp
