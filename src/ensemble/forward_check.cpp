#include "ensemble/forward_check.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/statistics.h"
#include "mlp/cpu/mlp.h"
#include "mlp/loop.h"
#include "options/registry.h"
#include "options/resolve.h"
#include "schema/rows.h"

namespace tabmlp {
namespace {

constexpr std::size_t kFewestRows = 50;
constexpr std::size_t kMostRows = 10'000;
constexpr double kLaterShare = 0.2;
constexpr double kClearlyWorse = 1.25;  // a ratio of errors
constexpr double kStandardErrors = 3;

// Of several dates, the most recent is when things happened. The others are such as dates of birth.
std::optional<std::size_t> choose_date(const Schema& schema, std::span<const Values> features,
                                       RowSpan rows) {
  const auto columns = schema.with_role(Role::feature);
  std::optional<std::size_t> chosen;
  double latest = -HUGE_VAL;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (columns[column]->type != ColumnType::date) continue;
    std::vector<double> dates;
    for (const std::uint32_t row : rows) dates.push_back(sort_key(features[column], row));
    std::ranges::sort(dates);
    if (const double median = dates[dates.size() / 2];
        median > latest && dates.front() < dates.back()) {
      latest = median;
      chosen = column;
    }
  }
  return chosen;
}

// The fast preset, with the user's choices of goal and for text.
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
Spread losses_of(const Dataset& dataset, RowSpan rows, const float* outputs) {
  const int width = dataset.target.outputs();
  std::vector<double> losses;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Loss loss = dataset.target.is_classes() ? Loss::cross_entropy : Loss::mse;
    const double value =
        cpu::mean_loss({loss}, outputs + i * width, width, rows.subspan(i, 1), dataset.targets, 1);
    if (!std::isnan(value)) losses.push_back(value);
  }
  const Spread spread = spread_of(losses);
  return {spread.mean, spread.deviation / std::sqrt(static_cast<double>(losses.size()))};
}

}  // namespace

std::optional<ForwardScore> check_forward(const Dataset& dataset, std::span<const Values> features,
                                          const TargetColumns& target_columns, ThreadPool& pool,
                                          const Context& context) {
  if (dataset.options.time || dataset.method.empty()) return std::nullopt;
  Rows sample = sample_rows(dataset.training, kMostRows);
  const std::optional<std::size_t> date = choose_date(dataset.schema, features, sample);
  if (!date) return std::nullopt;
  std::erase_if(sample, [&](std::uint32_t row) { return is_missing(features[*date], row); });
  const std::vector<Values> columns = select_rows(features, sample);
  const std::vector<double>& dates = columns[*date].numbers;
  if (sample.size() < kFewestRows || std::ranges::min(dates) == std::ranges::max(dates))
    return std::nullopt;

  Dataset quick;
  quick.options = quick_options(dataset.options);
  quick.metric = dataset.metric;
  quick.schema = dataset.schema;
  quick.labels = dataset.labels.select(sample);
  quick.target = make_target_transform(quick.schema, target_columns.targets, target_columns.rows,
                                       quick.options);
  quick.splitter.seed = dataset.splitter.seed;
  const auto [earlier, later] = make_holdout({.rows = sample.size(), .times = dates}, kLaterShare);
  if (std::min(earlier.size(), later.size()) < kFewestRows * kLaterShare) return std::nullopt;
  quick.splits = {quick.splitter.holdout(earlier, kLaterShare)};
  quick.training = quick.splits[0].train;
  const Context silent{.cancel = context.cancel};
  static_cast<Encoded&>(quick) = encode(quick, columns, quick.training, pool, silent);

  Plan plan = plan_tuned(quick, std::nullopt, pool, silent);
  const std::vector<EarlyStopping> stoppings =
      run_training(quick, plan, std::nullopt, pool, silent);
  // With text there are two settings, and the one that does better on the earlier rows is taken.
  const auto best = static_cast<std::size_t>(
      std::ranges::min_element(stoppings, {}, &EarlyStopping::best_error) - stoppings.begin());
  Learner& learner = plan.learners[best];
  learner.state.weights = stoppings[best].best_weights;
  Matrix<float> outputs(later.size(), quick.target.outputs());
  local_backend(quick, plan, pool)->predict(std::array{OutputRequest{best, later, outputs[0]}});

  const Spread before =
      losses_of(quick, quick.splits[0].valid, stoppings[best].best_outputs.data());
  const Spread after = losses_of(quick, later, outputs[0]);
  const double ratio =
      quick.target.is_classes() ? after.mean / before.mean : std::sqrt(after.mean / before.mean);
  if (!(ratio > kClearlyWorse &&
        after.mean - before.mean >
            kStandardErrors * std::hypot(after.deviation, before.deviation))) {
    return std::nullopt;
  }
  Matrix<double> predicted(later.size(), quick.target.width());
  for (std::size_t row = 0; row < later.size(); ++row)
    quick.target.add_estimate(outputs[row], 1, 1, predicted[row]);
  quick.target.finish(predicted.values);
  return ForwardScore{
      dataset.schema.with_role(Role::feature)[*date]->name,
      quick.labels.select(later).score(quick.metric, quick.target, predicted.values)};
}

std::optional<ForwardScore> if_clearly_worse(const Dataset& dataset, const Validation& validation) {
  const auto& forward = dataset.forward_score;
  const double validated = as_error(dataset.metric, validation.scores[name_of(dataset.metric)]);
  if (forward && as_error(dataset.metric, forward->score) > kClearlyWorse * validated)
    return forward;
  return std::nullopt;
}

}  // namespace tabmlp
