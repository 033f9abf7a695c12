#include "ensemble/assemble.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/statistics.h"
#include "ensemble/blend.h"
#include "ensemble/calibration_fit.h"
#include "ensemble/forward_check.h"
#include "ensemble/parts.h"
#include "ensemble/score_warnings.h"
#include "options/resolve.h"

namespace tabmlp {
namespace {

constexpr std::size_t kResidualQuantiles = 401;

// The training score says little about an ensemble, so it is measured on a sample of this size.
// Calibration uses samples of the same size.
constexpr std::size_t kMostScoredRows = 5'000;

// Moves the learning curves, and the members to which the blend gives weight, into the model.
void add_members(ModelParts& parts, const std::vector<Fold>& folds, FoldResults& results,
                 const Blend& blend) {
  const auto in_model = static_cast<double>(std::ranges::count_if(folds, &Fold::in_model));
  for (std::size_t configuration = 0; configuration < results.size(); ++configuration) {
    int shown_folds = 0;
    for (FoldResult& result : results[configuration]) {
      const Fold& fold = folds[result.member.fold];
      if (result.curve && fold.role != FoldRole::inner)
        parts.history.emplace_back(std::move(*result.curve)).fold = ++shown_folds;
      if (!fold.in_model || blend.weights[configuration] == 0) continue;
      Member& member = parts.members.emplace_back(std::move(result.member));
      member.temperature = blend.temperatures[configuration];
      member.weight = blend.weights[configuration] / in_model;
    }
  }
}

// Returns quantiles of the residuals, [target][quantile], on the scale of estimates. They are taken
// at the ranks that conformal prediction uses, fraction * (n + 1), which widens the intervals that
// come from few rows.
std::vector<double> residual_quantiles(const TargetTransform& target, const Labels& labels,
                                       std::span<const double> predicted) {
  const std::size_t width = target.width();
  std::vector<double> quantiles;
  for (std::size_t j = 0; j < width; ++j) {
    std::vector<double> residuals;
    for (std::size_t row = 0; row < labels.rows(); ++row) {
      const double residual =
          target.scaled(labels.actual[row][j], j) - target.scaled(predicted[row * width + j], j);
      if (std::isfinite(residual)) residuals.push_back(residual);
    }
    if (residuals.empty()) return {};
    std::ranges::sort(residuals);
    const auto count = static_cast<double>(residuals.size());
    for (std::size_t q = 0; q < kResidualQuantiles; ++q) {
      const double rank = static_cast<double>(q) / (kResidualQuantiles - 1) * (count + 1);
      quantiles.push_back(quantile(residuals, (rank - 1) / std::max(1.0, count - 1)));
    }
  }
  return quantiles;
}

// The rows of one fold or of the hold-out, with their predictions [row][width].
struct Validated {
  RowSpan rows;
  std::vector<double> predicted;
  RowSpan known;  // The rows that a constant prediction may learn from.
};

std::vector<Validated> validated_rows(const ModelParts& parts, const Dataset& dataset,
                                      Blending& blending, ThreadPool& pool,
                                      const Context& context) {
  const ValidationPlan& plan = dataset.plan;
  if (!plan.held_out.empty())
    return {{plan.held_out, parts.predict(dataset.encoded().inputs, plan.held_out, pool, context),
             plan.training}};
  std::vector<Validated> validated;
  for (std::size_t index = 0; index < plan.folds.size(); ++index) {
    const Fold& fold = plan.folds[index];
    if (fold.role != FoldRole::validation) continue;
    validated.push_back({fold.valid, std::move(blending.out_of_fold[index]),
                         fold.forward ? fold.train : plan.training});
    parts.smooth(validated.back().predicted);
    dataset.encoded(index).target.finish(validated.back().predicted);
  }
  return validated;
}

// R2 and AUC compare rows with each other. Over several periods at once they would give credit for
// knowing each period's general level, so forward folds are scored one by one and averaged.
Scores scores_of(const Dataset& dataset, std::span<const Validated> folds, const Labels& labels,
                 std::span<const double> predicted) {
  Scores scores = labels.scores(dataset.encoded().target, predicted);
  for (auto& [name, value] : scores.metrics) {
    const auto metric = from_name<Metric>(name);
    if (!dataset.plan.folds[0].forward || (metric != Metric::r2 && metric != Metric::auc)) continue;
    std::vector<double> each;
    std::span<const double> rest = predicted;
    for (const Validated& fold : folds) {
      const double score = dataset.labels.select(fold.rows).score(
          metric, dataset.encoded().target, rest.first(fold.predicted.size()));
      if (!std::isnan(score)) each.push_back(score);
      rest = rest.subspan(fold.predicted.size());
    }
    value = spread_of(each).mean;
  }
  return scores;
}

// Scores the model on the held-out rows, or else on every fold's validation rows, and stores the
// scores and residuals in `parts`. Returns the predictions [table row][width], with NaN for rows
// that were not validated.
std::vector<double> validate(ModelParts& parts, const Dataset& dataset, Blending& blending,
                             std::size_t table_rows, ThreadPool& pool, const Context& context) {
  const TargetTransform& target = dataset.encoded().target;
  const std::size_t width = target.width();
  std::vector<double> by_table_row(table_rows * width, kNoValue);
  if (dataset.plan.method.empty()) return by_table_row;

  Validation& validation = parts.validation.emplace();
  const std::vector<Validated> folds = validated_rows(parts, dataset, blending, pool, context);
  Rows rows;
  std::vector<double> predicted;
  std::vector<double> constant;
  for (const Validated& fold : folds) {
    rows.insert(rows.end(), fold.rows.begin(), fold.rows.end());
    predicted.insert(predicted.end(), fold.predicted.begin(), fold.predicted.end());
    std::ranges::copy(
        dataset.labels.select(fold.known).constant(target, dataset.metric, fold.rows.size()),
        std::back_inserter(constant));
    if (!dataset.plan.held_out.empty()) continue;
    validation.by_fold.push_back(
        dataset.labels.select(fold.rows).score(dataset.metric, target, fold.predicted));
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] < table_rows)
      std::copy_n(&predicted[i * width], width, &by_table_row[rows[i] * width]);
  }
  const Labels labels = dataset.labels.select(rows);
  if (!target.is_classes()) parts.residuals = residual_quantiles(target, labels, predicted);
  validation.method = dataset.plan.method;
  validation.rows = rows.size();
  validation.scores = scores_of(dataset, folds, labels, predicted);
  validation.constant = scores_of(dataset, folds, labels, constant);
  return by_table_row;
}

// A refit is trained on all rows, so it is not one of the networks that were validated. It has its
// own bias towards each class, and no unseen rows are left to measure that on. The factors are
// therefore chosen so that the mean probabilities on the training rows equal the class frequencies.
Calibration calibrate_refits(const ModelParts& parts, const Dataset& dataset, ThreadPool& pool,
                             const Context& context) {
  const Encoded& encoded = dataset.encoded();
  const std::size_t classes = parts.target.width();
  const WeightedRows sample = sample_by_class(dataset.plan.training, encoded.targets, classes,
                                              1 + kMostScoredRows / classes);
  const Rows rows = take_rows(dataset.plan.training, sample.rows);
  return match_frequencies(parts.calibration.exponent,
                           parts.raw_estimates(encoded.inputs, rows, pool, context),
                           dataset.labels.select(rows).actual.values, sample.weights);
}

// The calibration was fitted to the members of one fold at a time. This carries it over to the
// average of all of them, and returns the model's predictions for `rows`.
std::vector<double> calibrate(ModelParts& parts, const Dataset& dataset,
                              const Calibration& validated, RowSpan rows, ThreadPool& pool,
                              const Context& context) {
  std::vector<std::vector<double>> by_fold;
  for (std::size_t fold = 0; fold < dataset.plan.folds.size(); ++fold) {
    if (!dataset.plan.folds[fold].in_model) continue;
    by_fold.push_back(parts.select([&](const Member& member) { return member.fold == fold; })
                          .raw_estimates(dataset.encoded().inputs, rows, pool, context));
  }
  std::vector<double> average(by_fold[0].size());
  for (const std::vector<double>& estimates : by_fold) {
    for (std::size_t at = 0; at < average.size(); ++at)
      average[at] += estimates[at] / static_cast<double>(by_fold.size());
  }
  std::vector<float> weights;
  for (const std::uint32_t row : rows) weights.push_back(dataset.encoded().targets.weight_of(row));
  parts.calibration = transfer_calibration(validated, by_fold, average, weights);
  if (dataset.plan.folds.back().role == FoldRole::refit)
    parts.calibration = calibrate_refits(parts, dataset, pool, context);
  parts.finish(average);
  return average;
}

}  // namespace

TrainedModel assemble_model(const CheckedDataset& dataset, FoldResults results,
                            std::size_t table_rows, ThreadPool& pool, const Context& context) {
  auto parts = std::make_shared<ModelParts>();
  parts->options = without_run_options(dataset.options);
  parts->schema = dataset.schema;
  parts->encoder = dataset.encoded().encoder;
  parts->target = dataset.encoded().target;
  parts->profiles = dataset.profiles;
  // By Laplace's rule of succession, n rows cannot show that a class is much rarer than one in n.
  if (dataset.preset.calibrate) parts->smoothing = 1 / (dataset.training_rows() + 1);
  Blending blending = blend_members(dataset, results, pool);
  add_members(*parts, dataset.plan.folds, results, blending.blend);

  const bool score_all = dataset.preset.hand_tuned && !dataset.options.time_limit;
  const Rows sample = sample_rows(dataset.plan.training, score_all ? table_rows : kMostScoredRows);
  const Calibration& calibration = blending.blend.calibration;
  const std::vector<double> fitted =
      calibration.factors.empty() ? parts->predict(dataset.encoded().inputs, sample, pool, context)
                                  : calibrate(*parts, dataset, calibration, sample, pool, context);

  TrainedModel model(parts);
  model.rows = dataset.usable_rows;
  const Labels labels = dataset.labels.select(sample);
  model.training = labels.scores(parts->target, fitted);
  model.out_of_fold =
      parts->to_predictions(validate(*parts, dataset, blending, table_rows, pool, context));
  if (parts->validation)
    parts->validation->forward =
        if_clearly_worse(dataset.forward_score, dataset.metric, *parts->validation);

  parts->warnings = dataset.warnings;
  for (const std::string& warning :
       training_warnings(model, labels.constant_scores(parts->target, dataset.metric))) {
    context.warn(parts->warnings.emplace_back(warning));
  }
  return model;
}

}  // namespace tabmlp
