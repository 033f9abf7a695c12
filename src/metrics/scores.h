#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "base/archive.h"
#include "base/named.h"
#include "tabmlp/scores.h"

namespace tabmlp {

TABMLP_NAMED_ENUM(Metric, rmse, mae, r2, rmsle, log_loss, accuracy, auc)

constexpr bool is_for_classes(Metric metric) { return metric >= Metric::log_loss; }
constexpr bool higher_is_better(Metric metric) {
  return metric == Metric::r2 || metric == Metric::accuracy || metric == Metric::auc;
}

// Predictions beside the truth. Regression: both are [row][width]. Classification: `actual` is each
// row's class index (`width` for a label that the model never saw), and `predicted` is [row][width]
// probabilities.
struct Outcomes {
  std::size_t width = 1;
  std::span<const double> actual;
  std::span<const double> predicted;
  std::span<const double> weights{};  // one a row; empty if all are equal
};

double score(Metric metric, const Outcomes& outcomes);
Scores regression_scores(const Outcomes& outcomes);
Scores classification_scores(const Outcomes& outcomes, std::span<const std::string> labels);

// The mean of two values of a metric, weighted 1 - share and share; NaN counts as absent. For sets
// of rows that are uniform samples of one table, it is the score of both: exactly so, but for R²
// and AUC, which it estimates.
double pooled(Metric metric, double first, double second, double share);
Scores pooled(const Scores& first, const Scores& second, double share);

void fields(Archive& archive, Scores& scores);

}  // namespace tabmlp
