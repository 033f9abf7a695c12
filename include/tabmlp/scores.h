#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

// The metrics of a set of predictions.
namespace tabmlp {

struct ClassScores {
  std::string label;
  double precision = 0;
  double recall = 0;
  double f1 = 0;
  double support = 0;  // the number of rows of this class, or their total weight
};

struct Scores {
  // A regression has rmse, mae and r2, and also rmsle if no target is negative, and deviance if its
  // loss has one. A classifier has log_loss, accuracy, auc, average_precision, f1,
  // balanced_accuracy and mcc. A metric that is undefined for these
  // rows is NaN.
  std::vector<std::pair<std::string, double>> metrics;
  std::vector<ClassScores> classes;
  std::vector<double> confusion;  // [actual class][predicted class]

  // The named metric, or NaN if it is not among `metrics`.
  [[nodiscard]] double operator[](std::string_view metric) const;
};

}  // namespace tabmlp
