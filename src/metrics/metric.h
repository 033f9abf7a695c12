#pragma once

#include "base/archive.h"
#include "base/named.h"
#include "schema/schema.h"
#include "tabmlp/scores.h"

// The measures by which predictions are scored.
namespace tabmlp {

enum class Metric { rmse, mae, r2, rmsle, deviance, log_loss, accuracy, auc };
TABMLP_ENUM_NAMES(Metric, {rmse, "rmse"}, {mae, "mae"}, {r2, "r2"}, {rmsle, "rmsle"},
                  {deviance, "deviance"}, {log_loss, "log_loss"}, {accuracy, "accuracy"},
                  {auc, "auc"})

constexpr Task task_of(Metric metric) {
  const bool classes =
      metric == Metric::log_loss || metric == Metric::accuracy || metric == Metric::auc;
  return classes ? Task::classification : Task::regression;
}

constexpr bool higher_is_better(Metric metric) {
  return metric == Metric::r2 || metric == Metric::accuracy || metric == Metric::auc;
}

// Turns a score into an error that is 0 for a perfect model, so that any two compare by a ratio.
constexpr double as_error(Metric metric, double score) {
  return higher_is_better(metric) ? 1 - score : score;
}

void fields(Archive& archive, Scores& scores);

}  // namespace tabmlp
