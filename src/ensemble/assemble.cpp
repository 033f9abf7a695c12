#include "ensemble/assemble.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/fail.h"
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

void add_members(ModelParts& parts, const Dataset& dataset, Plan& plan,
                 std::vector<EarlyStopping>& stoppings, const Blend& blend) {
  const auto in_model = [&](const Split& split) { return split.valid.empty() == dataset.refits(); };
  const auto per_setting = static_cast<double>(std::ranges::count_if(dataset.splits, in_model));
  for (std::size_t index = 0; index < stoppings.size(); ++index) {
    Candidate& candidate = plan.candidates[index];
    EarlyStopping& stopping = stoppings[index];
    if (candidate.split < dataset.first_scored_split()) continue;
    parts.history.push_back({candidate.setting,
                             static_cast<int>(candidate.split + 1 - dataset.first_scored_split()),
                             stopping.kept, std::move(stopping.points)});
    const std::size_t setting = index / dataset.splits.size();
    if (!in_model(dataset.splits[candidate.split]) || blend.shares[setting] == 0) continue;
    parts.members.push_back({candidate.setting, std::move(plan.learners[index].network),
                             std::move(stopping.best_weights), std::move(candidate.statistics),
                             blend.temperatures[setting], blend.shares[setting] / per_setting});
  }
  parts.prepare_mlps();
}

// At the ranks that make an interval cover its share of new rows, however few rows gave it.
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
  RowSpan known;  // the rows that a constant may learn from
};

std::vector<Validated> validated_rows(const ModelParts& parts, const Dataset& dataset,
                                      Blending& blending, ThreadPool& pool,
                                      const Context& context) {
  std::vector<Validated> folds;
  if (!dataset.held_out.empty()) {
    folds.push_back({dataset.held_out,
                     parts.estimate(dataset.inputs, dataset.held_out, pool, context),
                     dataset.training});
    dataset.target.finish(folds[0].predicted);
    return folds;
  }
  for (std::size_t split = dataset.first_scored_split(); split < dataset.splits.size(); ++split) {
    const auto& [train, valid] = dataset.splits[split];
    if (valid.empty()) continue;
    folds.push_back({valid, std::move(blending.out_of_fold[split]),
                     dataset.forward_folds.empty() ? dataset.training : train});
    parts.smooth(folds.back().predicted);
    dataset.encoded(split).target.finish(folds.back().predicted);
  }
  return folds;
}

// R2 and AUC compare rows with each other. Over several periods at once they would give credit for
// knowing each period's general level, so forward folds are scored one by one and averaged.
Scores scores_of(const Dataset& dataset, std::span<const Validated> folds, const Labels& labels,
                 std::span<const double> predicted) {
  Scores scores = labels.scores(dataset.target, predicted);
  for (auto& [name, value] : scores.metrics) {
    const auto metric = from_name<Metric>(name);
    if (dataset.forward_folds.empty() || (metric != Metric::r2 && metric != Metric::auc)) continue;
    std::vector<double> each;
    std::span<const double> rest = predicted;
    for (const Validated& fold : folds) {
      const double score = dataset.labels.select(fold.rows).score(
          metric, dataset.target, rest.first(fold.predicted.size()));
      if (!std::isnan(score)) each.push_back(score);
      rest = rest.subspan(fold.predicted.size());
    }
    value = spread_of(each).mean;
  }
  return scores;
}

// Scores held-out rows, or else every fold's. Returns the predictions for each row of the table.
std::vector<double> validate(ModelParts& parts, const Dataset& dataset, Blending& blending,
                             std::size_t table_rows, ThreadPool& pool, const Context& context) {
  const TargetTransform& target = dataset.target;
  const std::size_t width = target.width();
  std::vector<double> by_table_row(table_rows * width, kNoValue);
  if (dataset.method.empty()) return by_table_row;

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
    if (!dataset.held_out.empty()) continue;
    validation.by_fold.push_back(
        dataset.labels.select(fold.rows).score(dataset.metric, target, fold.predicted));
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] < table_rows)
      std::copy_n(&predicted[i * width], width, &by_table_row[rows[i] * width]);
  }
  const Labels labels = dataset.labels.select(rows);
  if (!target.is_classes()) parts.residuals = residual_quantiles(target, labels, predicted);
  validation.method = dataset.method;
  validation.rows = rows.size();
  validation.scores = scores_of(dataset, folds, labels, predicted);
  validation.constant = scores_of(dataset, folds, labels, constant);
  return by_table_row;
}

// Gives the model the calibration that does for all its members what the validated one does for
// one of each setting. Returns its estimates for these training rows.
std::vector<double> calibrate(ModelParts& parts, const Dataset& dataset,
                              const Calibration& validated, RowSpan rows, ThreadPool& pool,
                              const Context& context) {
  const auto per_setting = static_cast<std::size_t>(
      std::ranges::count(parts.members, parts.members[0].setting, &Member::setting));
  std::vector<double> average(rows.size() * parts.target.width());
  std::vector<std::vector<double>> blends(per_setting, average);
  for (std::size_t member = 0; member < parts.members.size(); ++member) {
    const std::vector<double> own = parts.raw_estimate(dataset.inputs, rows, pool, context, member);
    for (std::size_t at = 0; at < own.size(); ++at) {
      const double term = parts.members[member].share * own[at];
      average[at] += term;
      blends[member % per_setting][at] += static_cast<double>(per_setting) * term;
    }
  }
  std::vector<float> weights;
  for (const std::uint32_t row : rows) weights.push_back(dataset.targets.weight_of(row));
  parts.calibration = transfer_calibration(validated, blends, average, weights);
  parts.calibrate(average);
  return average;
}

}  // namespace

TrainedModel assemble_model(const Dataset& dataset, Plan plan, std::vector<EarlyStopping> stoppings,
                            std::size_t table_rows, std::size_t scored_rows, ThreadPool& pool,
                            const Context& context) {
  auto parts = std::make_shared<ModelParts>();
  parts->options = without_run_options(dataset.options);
  parts->schema = dataset.schema;
  parts->encoder = dataset.encoder;
  parts->target = dataset.target;
  parts->profiles = dataset.profiles;
  // Laplace's rule: n rows cannot show that a class is much rarer than one in n.
  if (dataset.target.is_classes() && family_of(dataset.options) == Family::tuned) {
    parts->smoothing =
        1 / (static_cast<double>(dataset.training.size()) * dataset.sample_ratio.value_or(1) + 1);
  }
  Blending blending = blend_settings(dataset, stoppings, pool);
  add_members(*parts, dataset, plan, stoppings, blending.blend);

  const Rows sample = sample_rows(dataset.training, scored_rows);
  const Calibration& calibration = blending.blend.calibration;
  std::vector<double> fitted = calibration.factors.empty()
                                   ? parts->estimate(dataset.inputs, sample, pool, context)
                                   : calibrate(*parts, dataset, calibration, sample, pool, context);
  dataset.target.finish(fitted);

  TrainedModel model(parts);
  model.rows = dataset.usable;
  const Labels labels = dataset.labels.select(sample);
  model.training = labels.scores(dataset.target, fitted);
  model.out_of_fold =
      parts->to_predictions(validate(*parts, dataset, blending, table_rows, pool, context));
  if (parts->validation) parts->validation->forward = if_clearly_worse(dataset, *parts->validation);

  parts->warnings = dataset.warnings;
  for (const std::string& warning :
       training_warnings(model, labels.constant_scores(dataset.target, dataset.metric))) {
    context.warn(parts->warnings.emplace_back(warning));
  }
  return model;
}

}  // namespace tabmlp
