// Implements tabmlp/train.h: training a model, and scoring one on labelled rows.

#include "tabmlp/train.h"

#include "base/fail.h"
#include "ensemble/fit.h"
#include "ensemble/parts.h"
#include "ensemble/score_warnings.h"
#include "export/training_files.h"
#include "metrics/loss_targets.h"

namespace tabmlp {

TrainedModel train(const Table& table, const Options& options, const Context& context,
                   const Table* valid) {
  check_training_files(options, context);
  TrainedModel model = fit_model(table, options, context, valid);
  write_training_files(model, table, options, context);
  return model;
}

Evaluation evaluate(const Model& model, const Table& table, const PredictOptions& options,
                    const Context& context) {
  return score_predictions(model, table, model.predict(table, options, context), context);
}

Evaluation score_predictions(const Model& model, const Table& table, const Predictions& predictions,
                             const Context& context) {
  const ModelParts& parts = model.parts();
  const std::size_t width = parts.target.width();
  if (predictions.values.size() != table.rows() * width)
    fail<UsageError>("the predictions are not of this model and table");
  const TargetColumns target_columns = read_targets(table, parts.schema, 1, context);
  const Labels labels = target_columns.labels(parts.target).select(target_columns.rows);
  // A label that is not one of the model's classes has the class index `width`.
  const auto unknown = std::ranges::count(labels.actual.values, static_cast<double>(width));
  if (model.is_classifier() && unknown > 0) {
    context.warn(
        fmt::format("{} of a class that the model never saw, counted as wrong; check the labels' "
                    "spelling, or train on such rows",
                    counted(unknown, "row")));
  }

  if (parts.target.objective.traits().link == Link::log) {
    if (const auto fault = target_out_of_range(table, parts.schema, parts.options, target_columns))
      context.warn(*fault + ". The deviance is left out");
  }

  const Validation result =
      score_rows(model, labels, take_rows(predictions.values, target_columns.rows, width));
  if (const auto warning = evaluation_warning(model, result)) context.warn(*warning);
  return {result.rows, result.scores};
}

}  // namespace tabmlp
