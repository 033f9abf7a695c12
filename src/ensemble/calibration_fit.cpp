#include "ensemble/calibration_fit.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "base/statistics.h"

namespace tabmlp {
namespace {

constexpr double kLeastExponent = 0.5;
constexpr double kGreatestExponent = 3;
constexpr int kSecantSteps = 4;
constexpr int kNewtonSteps = 10;
// Two weak priors keep the calibration of a small table close to no change. The first is the
// precision of a normal prior on the exponent, with its mean at 1. The second is a number of rows
// that is added to both the observed and the predicted count of each class.
constexpr double kExponentPrior = 4;
constexpr double kPriorRows = 0.5;

float safe_log(double probability) { return std::log(static_cast<float>(probability) + 1e-20F); }

// Fits a calibration in two nested loops. For a given exponent, set_exponent() finds the factors
// under which each class's weighted probabilities add up to its entry of `totals`. Around that,
// solve() searches for the exponent.
class Calibrator {
 public:
  template <class T>
  Calibrator(std::span<const T> probabilities, std::span<const float> weights,
             std::vector<double> totals)
      : weights_(weights),
        totals_(std::move(totals)),
        logs_(weights.size(), totals_.size()),
        powers_(logs_),
        calibration_{1, std::vector<double>(totals_.size(), 1)} {
    std::ranges::transform(probabilities, logs_.values.begin(), safe_log);
  }

  // Finds the exponent at which excess() is zero, by the secant method. excess() is called after
  // each change of the calibration, and must rise with the exponent.
  template <class Excess>
  Calibration solve(double start, const Excess& excess) {
    double previous = start;
    double previous_excess = (set_exponent(start), excess());
    double exponent = start + (previous_excess > 0 ? -0.1 : 0.2);
    for (int step = 0;; ++step) {
      exponent = std::clamp(exponent, kLeastExponent, kGreatestExponent);
      set_exponent(exponent);
      const double current = excess();
      const double derivative = (current - previous_excess) / (exponent - previous);
      if (step == kSecantSteps || !(derivative > 0) || std::abs(current / derivative) < 0.01) break;
      previous = exponent;
      previous_excess = current;
      exponent -= std::clamp(current / derivative, -0.5, 0.5);
    }
    return calibration_;
  }

  // Calls visit(row, class, weight, calibrated probability) for every row and class.
  template <class Visit>
  void for_each(const Visit& visit) const {
    const std::vector<double>& factors = calibration_.factors;
    for (std::size_t row = 0; row < weights_.size(); ++row) {
      const float* powers = powers_[row];
      double total = 0;
      for (std::size_t k = 0; k < factors.size(); ++k) total += factors[k] * powers[k];
      const double inverse = 1 / total;
      for (std::size_t k = 0; k < factors.size(); ++k) {
        visit(row, k, weights_[row], factors[k] * powers[k] * inverse);
      }
    }
  }

  [[nodiscard]] double exponent() const { return calibration_.exponent; }
  [[nodiscard]] double log_of_raw(std::size_t row, std::size_t k) const { return logs_[row][k]; }

  const Calibration& set_exponent(double exponent) {
    calibration_.exponent = exponent;
    std::ranges::transform(logs_.values, powers_.values.begin(), [&](float log) {
      return std::exp(std::max(static_cast<float>(exponent) * log, -80.F));
    });
    for (int step = 0; step < kNewtonSteps && improve_factors() > 2e-3; ++step) continue;
    return calibration_;
  }

 private:
  // Takes a Newton step for the logarithm of each factor, and returns the size of the largest. All
  // classes move at once and what one gains the others lose, so full steps would overshoot. They
  // are halved, which for two classes gives the exact Newton step.
  double improve_factors() {
    std::vector<double> sums(totals_.size());
    std::vector<double> curvatures(totals_.size(), 1e-9);
    for_each([&](std::size_t /*row*/, std::size_t k, double weight, double p) {
      sums[k] += weight * p;
      curvatures[k] += weight * p * (1 - p);
    });
    double largest = 0;
    for (std::size_t k = 0; k < totals_.size(); ++k) {
      const double step = std::clamp((totals_[k] - sums[k]) / curvatures[k] / 2, -0.5, 0.5);
      calibration_.factors[k] *= std::exp(step);
      largest = std::max(largest, std::abs(step));
    }
    return largest;
  }

  std::span<const float> weights_;
  std::vector<double> totals_;   // [class]
  Matrix<float> logs_, powers_;  // [row][class]: log(p) and p^exponent.
  Calibration calibration_;
};

}  // namespace

WeightedRows sample_by_class(RowSpan rows, const Targets& targets, std::size_t classes,
                             std::size_t most) {
  std::vector<Rows> by_class(classes);
  for (std::uint32_t place = 0; place < rows.size(); ++place)
    by_class[static_cast<std::size_t>(*targets.values[rows[place]])].push_back(place);
  WeightedRows sample;
  for (const Rows& places : by_class) {
    const Rows kept = sample_rows(places, most);
    for (const std::uint32_t place : kept) {
      sample.rows.push_back(place);
      sample.weights.push_back(targets.weight_of(rows[place]) * static_cast<float>(places.size()) /
                               static_cast<float>(kept.size()));
    }
  }
  return sample;
}

Calibration fit_calibration(const Matrix<float>& probabilities,
                            std::span<const std::int32_t> labels, std::span<const float> weights) {
  std::vector<double> observed(probabilities.width);
  std::vector<double> totals(probabilities.width);
  for (std::size_t row = 0; row < labels.size(); ++row) {
    observed[labels[row]] += weights[row];
    for (std::size_t k = 0; k < totals.size(); ++k)
      totals[k] += weights[row] * probabilities[row][k];
  }
  for (std::size_t k = 0; k < totals.size(); ++k)
    totals[k] *= (observed[k] + kPriorRows) / (totals[k] + kPriorRows);
  const double scale =
      std::reduce(observed.begin(), observed.end()) / std::reduce(totals.begin(), totals.end());
  if (!(scale > 0)) return {};  // No row has any weight.
  for (double& total : totals) total *= scale;

  Calibrator calibrator(std::span(probabilities.values), weights, totals);
  return calibrator.solve(1, [&] {
    // The derivative of the log-loss with respect to the exponent.
    double derivative = kExponentPrior * (calibrator.exponent() - 1);
    calibrator.for_each([&](std::size_t row, std::size_t k, double weight, double p) {
      const double hit = std::cmp_equal(k, labels[row]) ? 1 : 0;
      derivative += weight * (p - hit) * calibrator.log_of_raw(row, k);
    });
    return derivative;
  });
}

Calibration transfer_calibration(const Calibration& validated,
                                 std::span<const std::vector<double>> parts,
                                 std::span<const double> average, std::span<const float> weights) {
  const std::size_t classes = average.size() / weights.size();
  std::vector<double> totals(classes);
  std::vector<double> mean_logs(average.size());
  double entropy = 0;
  for (std::vector<double> part : parts) {
    validated.apply(part);
    for (std::size_t at = 0; at < part.size(); ++at) {
      const double mass = part[at] * weights[at / classes] / static_cast<double>(parts.size());
      totals[at % classes] += mass;
      entropy -= mass * safe_log(part[at]);
      mean_logs[at] += safe_log(part[at]) / static_cast<double>(parts.size());
    }
  }
  Calibrator calibrator(average, weights, totals);
  return calibrator.solve(validated.exponent, [&] {
    double excess = entropy;
    calibrator.for_each([&](std::size_t row, std::size_t k, double weight, double p) {
      excess += weight * p * mean_logs[row * classes + k];
    });
    return excess;
  });
}

Calibration match_frequencies(double exponent, std::span<const double> probabilities,
                              std::span<const double> labels, std::span<const float> weights) {
  std::vector<double> totals(probabilities.size() / labels.size());
  for (std::size_t row = 0; row < labels.size(); ++row)
    totals[static_cast<std::size_t>(labels[row])] += weights[row];
  return Calibrator(probabilities, weights, totals).set_exponent(exponent);
}

void MeanMatcher::add_targets(const Targets& targets, RowSpan rows) {
  const std::vector<float> values = take_rows(targets.values.values, rows, actual_.size());
  add(actual_, targets, rows, std::vector<double>(values.begin(), values.end()));
}

void MeanMatcher::add(std::vector<Mean>& means, const Targets& targets, RowSpan rows,
                      std::span<const double> values) {
  for (std::size_t at = 0; at < values.size(); ++at) {
    const std::uint32_t row = rows[at / means.size()];
    if (std::isnan(targets.values[row][at % means.size()])) continue;
    Mean& mean = means[at % means.size()];
    mean = {mean.sum + targets.weight_of(row) * values[at], mean.weight + targets.weight_of(row)};
  }
}

double MeanMatcher::factor(std::size_t target) const {
  const Mean& actual = actual_[target];
  const Mean& estimated = estimated_[target];
  if (!(actual.sum > 0 && estimated.sum > 0)) return 1;
  return actual.sum / actual.weight / (estimated.sum / estimated.weight);
}

}  // namespace tabmlp
