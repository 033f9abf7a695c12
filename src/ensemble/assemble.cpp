#include "ensemble/assemble.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/statistics.h"
#include "ensemble/blend.h"
#include "ensemble/calibration_fit.h"
#include "ensemble/distribution_fit.h"
#include "ensemble/forward_check.h"
#include "ensemble/parts.h"
#include "ensemble/score_warnings.h"
#include "ensemble/validate.h"
#include "metrics/tune_decision.h"
#include "options/resolve.h"

namespace tabmlp {
namespace {

constexpr std::size_t kMostRowsForTotals = 100'000;
constexpr std::size_t kFewestHeldOutRows = 200;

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

// Turns the blend's estimates for each fold's validation rows into predictions.
std::vector<Predicted> finish_folds(const ModelParts& parts, const Dataset& dataset,
                                    Blending& blending) {
  std::vector<Predicted> folds;
  for (std::size_t fold = 0; fold < dataset.plan.folds.size(); ++fold) {
    const Rows& rows = dataset.plan.folds[fold].valid;
    std::vector<double>& values = blending.out_of_fold[fold];
    parts.smooth(values);
    dataset.encoded(fold).target.finish(values, take_rows(dataset.labels.exposure, rows));
    folds.push_back({rows, std::move(values)});
  }
  return folds;
}

// Under the log link a target's centre is zero, so its deviation is a factor of all predictions.
// This sets it so that the predictions for the training rows add up to their targets.
void match_totals(ModelParts& parts, const Dataset& dataset, ThreadPool& pool,
                  const Context& context) {
  const Encoded& encoded = dataset.encoded();
  const Rows sample = sample_rows(dataset.plan.training, kMostRowsForTotals);
  MeanMatcher matcher(parts.target.width());
  matcher.add_targets(encoded.targets, dataset.plan.training);
  matcher.add_estimates(encoded.targets, sample,
                        parts.raw_estimates(encoded.inputs, sample, pool, context));
  for (std::size_t j = 0; j < parts.target.width(); ++j)
    parts.target.scales[j].deviation *= matcher.factor(j);
}

// Held-out rows show the errors of the finished model, perhaps on another kind of row, so they size
// the intervals if there are enough of them.
Distribution distribution_of(const ModelParts& parts, const Dataset& dataset, const Unseen& unseen,
                             std::vector<double> disagreement,
                             std::optional<Clock::time_point> deadline, ThreadPool& pool,
                             const Context& context) {
  std::vector<std::size_t> folds = dataset.plan.validated_folds();
  std::erase_if(folds, [&](auto fold) { return dataset.plan.folds[fold].role == FoldRole::inner; });
  const bool held_out = folds.empty() || unseen.held_out.rows.size() >= kFewestHeldOutRows;
  if (held_out || dataset.plan.folds.back().role == FoldRole::refit)
    std::ranges::fill(disagreement, 0);
  return fit_distribution(dataset, parts.target,
                          held_out ? unseen.held_out : unseen.of_folds(folds), disagreement,
                          deadline, pool, context);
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

// The raw estimates [row][width] of some rows, from each fold's members and from all of them.
struct FoldEstimates {
  std::vector<std::vector<double>> by_fold;
  std::vector<double> average;
};

FoldEstimates estimate_by_fold(const ModelParts& parts, const Dataset& dataset, RowSpan rows,
                               ThreadPool& pool, const Context& context) {
  FoldEstimates result{{}, std::vector<double>(rows.size() * parts.target.width())};
  for (std::size_t fold = 0; fold < dataset.plan.folds.size(); ++fold) {
    if (!dataset.plan.folds[fold].in_model) continue;
    result.by_fold.push_back(parts.select([&](const Member& member) { return member.fold == fold; })
                                 .raw_estimates(dataset.encoded().inputs, rows, pool, context));
  }
  for (const std::vector<double>& estimates : result.by_fold) {
    for (std::size_t at = 0; at < estimates.size(); ++at)
      result.average[at] += estimates[at] / static_cast<double>(result.by_fold.size());
  }
  return result;
}

// For each target, the mean distance between one fold's estimate and the average.
std::vector<double> disagreement_of(const FoldEstimates& estimates, const Labels& labels,
                                    std::size_t targets) {
  std::vector<double> means(targets);
  const auto count = static_cast<double>(labels.rows() * estimates.by_fold.size());
  for (const std::vector<double>& own : estimates.by_fold) {
    for (std::size_t at = 0; at < own.size(); ++at)
      means[at % targets] +=
          std::abs(own[at] - estimates.average[at]) * labels.exposure_of(at / targets) / count;
  }
  return means;
}

// The calibration was fitted to the members of one fold at a time. This carries it over to the
// average of all of them.
void calibrate(ModelParts& parts, const Dataset& dataset, const Calibration& validated,
               RowSpan rows, const FoldEstimates& estimates, ThreadPool& pool,
               const Context& context) {
  std::vector<float> weights;
  for (const std::uint32_t row : rows) weights.push_back(dataset.encoded().targets.weight_of(row));
  parts.calibration =
      transfer_calibration(validated, estimates.by_fold, estimates.average, weights);
  if (dataset.plan.folds.back().role == FoldRole::refit)
    parts.calibration = calibrate_refits(parts, dataset, pool, context);
}

}  // namespace

TrainedModel assemble_model(const CheckedDataset& dataset, FoldResults results,
                            std::size_t table_rows, std::optional<Clock::time_point> deadline,
                            ThreadPool& pool, const Context& context) {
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
  if (dataset.preset.matches_totals) match_totals(*parts, dataset, pool, context);

  const bool score_all = dataset.preset.hand_tuned && !dataset.options.time_limit;
  const Rows sample = sample_rows(dataset.plan.training, score_all ? table_rows : kMostScoredRows);
  const Labels labels = dataset.labels.select(sample);
  const FoldEstimates estimates = estimate_by_fold(*parts, dataset, sample, pool, context);
  if (const Calibration& validated = blending.blend.calibration; !validated.factors.empty())
    calibrate(*parts, dataset, validated, sample, estimates, pool, context);

  const Rows& held_out = dataset.plan.held_out;
  const Unseen unseen{
      finish_folds(*parts, dataset, blending),
      {held_out, parts->predict(dataset.encoded().inputs, held_out, pool, context)}};
  if (parts->target.is_classes()) {
    Decision& decision = parts->target.decision;
    if (is_tunable(dataset.metric, decision) && dataset.plan.validated_folds().empty())
      context.notice(
          "no validation rows are there to tune a cut-off on, so the likeliest class wins");
    decision = decision_on(dataset, unseen, dataset.plan.validated_folds());
  } else {
    parts->distribution = distribution_of(*parts, dataset, unseen,
                                          disagreement_of(estimates, labels, parts->target.width()),
                                          deadline, pool, context);
  }

  TrainedModel model(parts);
  model.rows = dataset.usable_rows;
  std::vector<double> fitted = estimates.average;
  parts->finish(fitted, labels.exposure);
  model.training = labels.scores(parts->target, fitted);
  model.out_of_fold = validate(*parts, dataset, unseen, table_rows);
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
