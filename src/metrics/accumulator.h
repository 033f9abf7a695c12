#pragma once

#include <span>
#include <string>
#include <vector>

#include "metrics/scores.h"

namespace tabmlp {

// Weighted sums over some rows, which add up to the scores of rows that are never in one place. All
// are exact but AUC, which ranks rows only within each part; so the parts must be drawn at random.
struct MetricAccumulator {
  std::size_t rows = 0;
  double weight = 0;

  // For each target: of its errors, of its values, and of their squared distances from their mean.
  std::vector<double> squared, absolute, log_squared, total, spread;
  std::vector<double> known;  // for each target, the weight of the rows that have it

  double log_loss = 0;
  std::vector<double> confusion;
  std::vector<double> areas, evidence;  // for each class: its AUC times a weight, and that weight

  MetricAccumulator& operator+=(const MetricAccumulator& other);
};

// `labels` are the classes, or empty for regression.
MetricAccumulator accumulate_metrics(const Outcomes& outcomes, std::span<const std::string> labels);
Scores scores_of(const MetricAccumulator& accumulator, std::span<const std::string> labels);

void fields(Archive& archive, MetricAccumulator& accumulator);

}  // namespace tabmlp
