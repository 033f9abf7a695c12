#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace tabmlp {

struct ClassScores {
  std::string label;
  double precision = 0;
  double recall = 0;
  double f1 = 0;
  double support = 0;  // rows of this class, or their weight
};

struct Scores {
  // rmse, mae, r2 and, unless a target is negative, rmsle; or log_loss, accuracy and auc.
  // A score that the rows leave undefined is NaN.
  std::vector<std::pair<std::string, double>> metrics;
  std::vector<ClassScores> classes;
  std::vector<double> confusion;  // [actual class][predicted class]

  // The named metric, or NaN if it is not among `metrics`.
  [[nodiscard]] double operator[](std::string_view metric) const;
};

}  // namespace tabmlp
