#include "ensemble/forward_check.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/statistics.h"
#include "ensemble/fit_members.h"
#include "metrics/tune_decision.h"

#include "options/resolve.h"
#include "schema/rows.h"

namespace tabmlp {
namespace {

constexpr std::size_t kFewestRows = 50;
constexpr std::size_t kMostRows = 10'000;
constexpr double kLaterFraction = 0.2;
constexpr double kClearlyWorse = 1.25;  // A ratio of errors.
constexpr double kStandardErrors = 3;

constexpr std::size_t kMostDates = 3;
constexpr double kTenYears = 10 * 365.25 * 86400;

// Chooses the date columns that may say when a row happened, the most recent first. A column that
// lies ten years or more before the latest is likelier to hold something like dates of birth.
std::vector<std::size_t> choose_dates(const Schema& schema, std::span<const Values> features,
                                      RowSpan rows) {
  const auto columns = schema.with_role(Role::feature);
  std::multimap<double, std::size_t, std::greater<>> by_median;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (columns[column]->type != ColumnType::date) continue;
    std::vector<double> dates;
    for (const std::uint32_t row : rows) dates.push_back(sort_key(features[column], row));
    std::ranges::sort(dates);
    if (dates.front() < dates.back()) by_median.emplace(dates[dates.size() / 2], column);
  }
  std::vector<std::size_t> chosen;
  for (const auto& [median, column] : by_median) {
    if (chosen.size() < kMostDates && median > by_median.begin()->first - kTenYears)
      chosen.push_back(column);
  }
  return chosen;
}

// The fast preset, with the user's seed and options for the goal and for text.
Options quick_options(const Options& given) {
  return resolve(merge(goal_options(given), {.preset = "fast"}));
}

// One member's estimates [row][width], from its outputs for these rows.
std::vector<double> estimates_of(const Encoded& encoded, const Member& member, RowSpan rows,
                                 std::span<const float> outputs) {
  const TargetTransform& target = encoded.target;
  Matrix<double> estimates(rows.size(), target.width());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    target.add_estimate(&outputs[i * target.outputs()], 1, 1, estimates[i], member.may_clip());
    encoded.inputs.add_trend(rows[i], estimates[i]);
  }
  return std::move(estimates.values);
}

// The mean deviance of the estimates, and the standard error of that mean.
Spread losses_of(const Encoded& encoded, RowSpan rows, std::span<const double> estimates) {
  const TargetTransform& target = encoded.target;
  std::vector<double> losses;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (std::size_t j = 0; j < encoded.targets.values.width; ++j) {
      const float actual = encoded.targets.values[rows[i]][j];
      if (std::isnan(actual)) continue;
      const std::size_t column = target.is_classes() ? static_cast<std::size_t>(actual) : j;
      losses.push_back(encoded.targets.weight_of(rows[i]) *
                       target.objective.deviance(actual, estimates[i * target.width() + column]));
    }
  }
  const Spread spread = spread_of(losses);
  return {spread.mean, spread.deviation / std::sqrt(static_cast<double>(losses.size()))};
}

// The quick model's score on the rows that are latest by this date, if they are clearly harder.
std::optional<double> score_later_rows(const Dataset& dataset, std::span<const Values> features,
                                       std::size_t date, Rows sample,
                                       const TargetColumns& target_columns, ThreadPool& pool,
                                       const Context& context) {
  std::erase_if(sample, [&](std::uint32_t row) { return is_missing(features[date], row); });
  const std::vector<Values> columns = select_rows(features, sample);
  const std::vector<double>& dates = columns[date].numbers;
  if (sample.size() < kFewestRows || std::ranges::min(dates) == std::ranges::max(dates))
    return std::nullopt;
  const auto [earlier, later] =
      make_holdout({.rows = sample.size(), .times = dates}, kLaterFraction);
  if (std::min(earlier.size(), later.size()) < kFewestRows * kLaterFraction) return std::nullopt;

  const Options options = quick_options(dataset.options);
  const Splitter splitter{.seed = dataset.plan.splitter.seed};
  const Split split = splitter.holdout(earlier, kLaterFraction);
  TargetTransform target = make_target_transform(preset_of(options).target, dataset.schema,
                                                 target_columns.targets, target_columns.rows);
  target.decision = dataset.encoded().target.decision;
  const Dataset quick(options, dataset.schema, target, dataset.labels.select(sample),
                      {.splitter = splitter, .training = split.train, .folds = {{split}}}, columns,
                      pool, context);
  const Encoded& encoded = quick.encoded();
  const auto earlier_estimates = [&](const std::vector<FoldResult>& folds) {
    return estimates_of(encoded, folds[0].member, split.valid, folds[0].outputs);
  };
  const auto earlier_loss = [&](const std::vector<FoldResult>& folds) {
    return losses_of(encoded, split.valid, earlier_estimates(folds));
  };
  const FoldResults results = fit_members(quick, {}, std::nullopt, pool, context).results;
  const auto& best = *std::ranges::min_element(
      results, {}, [&](const auto& folds) { return earlier_loss(folds).mean; });
  Features member_features = best[0].member.features(encoded.inputs);
  Member::Workspace workspace;
  std::vector<float> outputs(later.size() * encoded.target.outputs());
  best[0].member.predict(member_features, later, workspace, outputs.data());
  std::vector<double> estimates = estimates_of(encoded, best[0].member, later, outputs);

  const Spread before = earlier_loss(best);
  const Spread after = losses_of(encoded, later, estimates);
  const bool squared = target.objective.loss == Loss::mse;
  const double ratio = squared ? std::sqrt(after.mean / before.mean) : after.mean / before.mean;
  const double noise = std::hypot(after.deviation, before.deviation);
  if (!(ratio > kClearlyWorse && after.mean - before.mean > kStandardErrors * noise))
    return std::nullopt;
  const Labels labels = quick.labels.select(later);
  encoded.target.finish(estimates, labels.exposure);
  target.decision = tune_decision(
      quick.metric, quick.labels.select(split.valid).outcomes(target, earlier_estimates(best)));
  return labels.score(quick.metric, target, estimates);
}

}  // namespace

std::optional<ForwardScore> check_forward(const Dataset& dataset, std::span<const Values> features,
                                          const TargetColumns& target_columns, ThreadPool& pool,
                                          const Context& context) {
  if (dataset.options.time || dataset.plan.method.empty()) return std::nullopt;
  const Rows sample = sample_rows(dataset.plan.training, kMostRows);
  for (const std::size_t date : choose_dates(dataset.schema, features, sample)) {
    if (const auto score = score_later_rows(dataset, features, date, sample, target_columns, pool,
                                            {.cancel = context.cancel}))
      return ForwardScore{dataset.schema.with_role(Role::feature)[date]->name, *score};
  }
  return std::nullopt;
}

std::optional<ForwardScore> if_clearly_worse(const std::optional<ForwardScore>& forward,
                                             Metric metric, const Validation& validation) {
  const double validated = as_error(metric, validation.scores[name_of(metric)]);
  return forward && as_error(metric, forward->score) > kClearlyWorse * validated ? forward
                                                                                 : std::nullopt;
}

}  // namespace tabmlp
