#pragma once

#include "base/archive.h"
#include "base/named.h"
#include "schema/schema.h"
#include "tabmlp/scores.h"

// The measures by which predictions are scored.
namespace tabmlp {

enum class Metric {
  rmse,
  mae,
  r2,
  rmsle,
  deviance,
  log_loss,
  accuracy,
  auc,
  average_precision,
  f1,
  balanced_accuracy,
  mcc
};
TABMLP_ENUM_NAMES(Metric, {rmse, "rmse"}, {mae, "mae"}, {r2, "r2"}, {rmsle, "rmsle"},
                  {deviance, "deviance"}, {log_loss, "log_loss"}, {accuracy, "accuracy"},
                  {auc, "auc"}, {average_precision, "average_precision"}, {f1, "f1"},
                  {balanced_accuracy, "balanced_accuracy"}, {mcc, "mcc"})

// A classifier is scored by its labels, by how its probabilities rank the rows, or by log-loss.
constexpr bool scores_labels(Metric metric) {
  return metric == Metric::accuracy || metric == Metric::f1 ||
         metric == Metric::balanced_accuracy || metric == Metric::mcc;
}
constexpr bool scores_ranking(Metric metric) {
  return metric == Metric::auc || metric == Metric::average_precision;
}

constexpr Task task_of(Metric metric) {
  const bool classes =
      metric == Metric::log_loss || scores_labels(metric) || scores_ranking(metric);
  return classes ? Task::classification : Task::regression;
}

constexpr bool higher_is_better(Metric metric) {
  return metric == Metric::r2 || scores_labels(metric) || scores_ranking(metric);
}

// Turns a score into an error that is 0 for a perfect model, so that any two compare by a ratio.
constexpr double as_error(Metric metric, double score) {
  return higher_is_better(metric) ? 1 - score : score;
}

void fields(Archive& archive, Scores& scores);

}  // namespace tabmlp
