#pragma once

#include <optional>
#include <vector>

#include "metrics/metric.h"

namespace tabmlp {

// The diagonal and the margins of a confusion matrix, which are all that a metric of labels needs.
struct ClassCounts {
  explicit ClassCounts(std::size_t classes = 0)
      : right(classes), actual(classes), predicted(classes) {}

  void add(std::size_t actual_class, std::size_t predicted_class, double weight) {
    actual[actual_class] += weight;
    predicted[predicted_class] += weight;
    if (actual_class == predicted_class) right[actual_class] += weight;
  }

  // Without a positive class, F1 is the mean over the classes that occur or are predicted.
  [[nodiscard]] double score(Metric metric, std::optional<std::size_t> positive) const;
  [[nodiscard]] ClassScores scores_of(std::size_t k, const std::string& label) const;

  std::vector<double> right, actual, predicted;  // [class], each a total of row weights.
};

}  // namespace tabmlp
