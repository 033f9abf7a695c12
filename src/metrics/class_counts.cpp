#include "metrics/class_counts.h"

#include <cmath>
#include <numeric>

namespace tabmlp {
namespace {

using Numbers = std::vector<double>;

double ratio_or_zero(double part, double whole) { return whole > 0 ? part / whole : 0; }
double sum_of(const Numbers& a) { return std::reduce(a.begin(), a.end()); }
double dot(const Numbers& a, const Numbers& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

// The correlation between the one-hot actual and predicted classes (Gorodkin, 2004).
double matthews_correlation(const ClassCounts& counts) {
  const auto variance = [](const Numbers& totals) {
    return sum_of(totals) * sum_of(totals) - dot(totals, totals);
  };
  const double covariance =
      sum_of(counts.right) * sum_of(counts.actual) - dot(counts.actual, counts.predicted);
  return ratio_or_zero(covariance, std::sqrt(variance(counts.actual) * variance(counts.predicted)));
}

}  // namespace

ClassScores ClassCounts::scores_of(std::size_t k, const std::string& label) const {
  return {.label = label,
          .precision = ratio_or_zero(right[k], predicted[k]),
          .recall = ratio_or_zero(right[k], actual[k]),
          .f1 = ratio_or_zero(2 * right[k], predicted[k] + actual[k]),
          .support = actual[k]};
}

double ClassCounts::score(Metric metric, std::optional<std::size_t> positive) const {
  if (sum_of(actual) == 0) return kNoValue;
  if (metric == Metric::accuracy) return sum_of(right) / sum_of(actual);
  if (metric == Metric::mcc) return matthews_correlation(*this);
  if (metric == Metric::f1 && positive) return scores_of(*positive, {}).f1;
  double sum = 0;
  double classes = 0;
  for (std::size_t k = 0; k < actual.size(); ++k) {
    if (actual[k] == 0 && (metric != Metric::f1 || predicted[k] == 0)) continue;
    const ClassScores scores = scores_of(k, {});
    sum += metric == Metric::f1 ? scores.f1 : scores.recall;
    ++classes;
  }
  return sum / classes;
}

}  // namespace tabmlp
