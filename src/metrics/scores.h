#pragma once

#include <cstddef>
#include <span>
#include <string>

#include "base/archive.h"
#include "base/named.h"
#include "tabmlp/scores.h"

namespace tabmlp {

enum class Metric { rmse, mae, r2, rmsle, log_loss, accuracy, auc };
TABMLP_ENUM_NAMES(Metric, {rmse, "rmse"}, {mae, "mae"}, {r2, "r2"}, {rmsle, "rmsle"},
                  {log_loss, "log_loss"}, {accuracy, "accuracy"}, {auc, "auc"})

constexpr bool is_for_classes(Metric metric) { return metric >= Metric::log_loss; }
constexpr bool higher_is_better(Metric metric) {
  return metric == Metric::r2 || metric == Metric::accuracy || metric == Metric::auc;
}

// What is left to get right, which is 0 for a perfect model, so that any metric compares by ratios.
constexpr double as_error(Metric metric, double score) {
  return higher_is_better(metric) ? 1 - score : score;
}

// Predictions beside the truth. Regression: both are [row][width]. Classification: `actual` is each
// row's class index (`width` for a label that the model never saw), and `predicted` is [row][width]
// probabilities. Each of several targets is scored on the rows where it is not NaN.
struct Outcomes {
  std::size_t width = 1;
  std::span<const double> actual;
  std::span<const double> predicted;
  std::span<const double> weights{};  // one a row; empty if all are equal
};

double score(Metric metric, const Outcomes& outcomes);
Scores regression_scores(const Outcomes& outcomes);
Scores classification_scores(const Outcomes& outcomes, std::span<const std::string> labels);

double target_score(Metric metric, const Outcomes& o, std::size_t target);
// The chance that a row of class `k` outranks one of another class, with ties counting half.
double class_auc(const Outcomes& o, std::size_t k);
// From the confusion matrix, and the weight of all the rows that were called `k`.
ClassScores class_scores(std::span<const double> confusion, std::span<const std::string> labels,
                         std::size_t k, double called);

void fields(Archive& archive, Scores& scores);

}  // namespace tabmlp
