#include "ensemble/forward_check.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/statistics.h"
#include "ensemble/fit_members.h"
#include "options/registry.h"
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
  Options options{.preset = "fast", .seed = given.seed};
  for (const OptionInfo& info : all_options()) {
    if (info.group == OptionGroup::goal || info.group == OptionGroup::text)
      info.copy(given, options);
  }
  return resolve(options);
}

// The rows' mean loss, which for regression is a squared error, and the standard error of that
// mean.
Spread losses_of(const Encoded& encoded, RowSpan rows, const float* outputs) {
  const int width = encoded.target.outputs();
  const Loss loss = encoded.target.is_classes() ? Loss::cross_entropy : Loss::mse;
  std::vector<double> losses;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double value =
        mean_loss({loss}, outputs + i * width, width, rows.subspan(i, 1), encoded.targets);
    if (!std::isnan(value)) losses.push_back(value);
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
  const Dataset quick(options, dataset.schema,
                      make_target_transform(preset_of(options).target, dataset.schema,
                                            target_columns.targets, target_columns.rows),
                      dataset.labels.select(sample),
                      {.splitter = splitter, .training = split.train, .folds = {{split}}}, columns,
                      pool, context);
  const Encoded& encoded = quick.encoded();
  const auto earlier_loss = [&](const std::vector<FoldResult>& folds) {
    return losses_of(encoded, split.valid, folds[0].outputs.data());
  };
  const FoldResults results = fit_members(quick, {}, std::nullopt, pool, context).results;
  const auto& best = *std::ranges::min_element(
      results, {}, [&](const auto& folds) { return earlier_loss(folds).mean; });
  Features member_features = best[0].member.features(encoded.inputs);
  Member::Workspace workspace;
  std::vector<float> outputs(later.size() * encoded.target.outputs());
  best[0].member.predict(member_features, later, workspace, outputs.data());

  for (std::size_t i = 0; i < later.size(); ++i)
    encoded.inputs.add_trend(later[i], &outputs[i * encoded.target.outputs()]);

  const Spread before = earlier_loss(best);
  const Spread after = losses_of(encoded, later, outputs.data());
  const double ratio =
      encoded.target.is_classes() ? after.mean / before.mean : std::sqrt(after.mean / before.mean);
  const double noise = std::hypot(after.deviation, before.deviation);
  if (!(ratio > kClearlyWorse && after.mean - before.mean > kStandardErrors * noise))
    return std::nullopt;
  return quick.labels.select(later).score(quick.metric, encoded.target,
                                          encoded.target.predictions(outputs));
}

}  // namespace

std::optional<ForwardScore> check_forward(const Dataset& dataset, std::span<const Values> features,
                                          const TargetColumns& target_columns, ThreadPool& pool,
                                          const Context& context) {
  // The quick model predicts means, so it cannot stand in for a model that is judged by its
  // deviance.
  const bool comparable = dataset.metric != Metric::deviance;
  if (dataset.options.time || dataset.plan.method.empty() || !comparable) return std::nullopt;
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
