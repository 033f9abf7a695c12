#include "forecast/known_effects.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/matrix.h"
#include "forecast/smoother.h"

namespace tabmlp {
namespace {

constexpr double kLargestExponent = 3;
constexpr double kClearlyBetter = 0.75;
// A coefficient is shrunk to nothing if its square is under this many times its variance.
constexpr double kShrinkage = 3;

// Each value less a smoother's forecast of it, which takes out the level and the season. That is
// linear, so a regression of one series' surprises on another's has the coefficient of the series
// themselves, as in Frisch and Waugh's theorem.
std::vector<double> surprises_of(std::span<const double> values, int season) {
  const SmootherInput input(values, season, false);
  Smoother smoother({season, std::min(0.3, 2.0 / season), 0.15}, input);
  std::vector<double> surprises(values.size(), kNoValue);
  for (std::size_t t = 0; t < values.size(); ++t) {
    if (t > 0) surprises[t] = values[t] - smoother.forecast(1);
    smoother.advance(t);
  }
  return surprises;
}

// Least squares that takes one row at a time. Each row is followed by a sweep of coordinate
// descent.
class RunningRegression {
 public:
  explicit RunningRegression(std::size_t width)
      : products_(width, width), targets_(width), solution_(width), shrunk_(width) {}

  [[nodiscard]] double predict(const double* x) const {
    return std::inner_product(shrunk_.begin(), shrunk_.end(), x, 0.0);
  }

  void add(const double* x, double y) {
    const std::size_t width = targets_.size();
    for (std::size_t j = 0; j < width; ++j) {
      for (std::size_t i = 0; i < width; ++i) products_[j][i] += x[j] * x[i];
      targets_[j] += x[j] * y;
    }
    squares_ += y * y;
    ++rows_;
    double explained = 0;
    for (std::size_t j = 0; j < width; ++j) {
      if (products_[j][j] == 0) continue;
      const double fitted =
          std::inner_product(solution_.begin(), solution_.end(), products_[j], 0.0);
      solution_[j] += (targets_[j] - fitted) / products_[j][j];
      explained += solution_[j] * targets_[j];
    }
    const double freedom = rows_ - static_cast<double>(width);
    const double variance = std::max(0.0, squares_ - explained) / freedom;
    for (std::size_t j = 0; j < width && freedom > 2; ++j) {
      const double evidence = solution_[j] * solution_[j] * products_[j][j];
      shrunk_[j] = evidence > kShrinkage * variance
                       ? solution_[j] * (1 - kShrinkage * variance / evidence)
                       : 0;
    }
  }

 private:
  Matrix<double> products_;  // [column][column]
  std::vector<double> targets_, solution_, shrunk_;
  double squares_ = 0, rows_ = 0;
};

// The known columns as [period][column], each measured from its first value. A missing value
// repeats the last.
Matrix<double> centred(std::span<const std::vector<double>> known) {
  Matrix<double> x(known[0].size(), known.size());
  for (std::size_t j = 0; j < known.size(); ++j) {
    double first = kNoValue;
    double latest = 0;
    for (std::size_t t = 0; t < known[j].size(); ++t) {
      if (std::isnan(first)) first = known[j][t];
      if (!std::isnan(known[j][t])) latest = known[j][t] - first;
      x[t][j] = latest;
    }
  }
  return x;
}

// [period][column]. The smoothers skip the periods that have no value, as the series' own does.
Matrix<double> surprises_of(const Matrix<double>& x, std::span<const double> values, int season) {
  Matrix<double> surprises(values.size(), x.width);
  std::vector<double> column(values.size());
  for (std::size_t j = 0; j < x.width; ++j) {
    for (std::size_t t = 0; t < values.size(); ++t)
      column[t] = std::isnan(values[t]) ? kNoValue : x[t][j];
    const std::vector<double> own = surprises_of(column, season);
    for (std::size_t t = 0; t < values.size(); ++t) surprises[t][j] = own[t];
  }
  return surprises;
}

}  // namespace

KnownEffects estimate_effects(std::span<const double> values,
                              std::span<const std::vector<double>> known,
                              std::span<const Lead> leads, int season) {
  values = values.first(leads.back().origin + 1);
  KnownEffects effects{{values.begin(), values.end()}, std::vector<Effect>(leads.size())};
  if (known.empty()) return effects;
  const Matrix<double> x = centred(known);
  const Matrix<double> x_surprises = surprises_of(x, values, season);
  const SmootherInput logarithms(values, season, true);
  const std::vector<double> surprises = surprises_of(values, season);
  const std::vector<double> log_surprises = surprises_of(logarithms.values, season);
  const std::int64_t negative_from = first_negative(values);

  // Effects may add to a value or multiply it. The kind that has predicted better so far is used,
  // if it has clearly beaten none at all. Other effects are left to the network.
  RunningRegression adding(known.size());
  RunningRegression multiplying(known.size());
  double error_of_none = 0, error_of_adding = 0, error_of_multiplying = 0;
  std::size_t lead = 0;
  for (std::int64_t t = 0; t < std::ssize(values); ++t) {
    if (!std::isnan(surprises[t])) {
      const double exponent =
          std::min(multiplying.predict(x_surprises[t]) - log_surprises[t], kLargestExponent);
      error_of_none += std::abs(surprises[t]);
      error_of_adding += std::abs(adding.predict(x_surprises[t]) - surprises[t]);
      error_of_multiplying += (values[t] + logarithms.shift) * std::abs(std::expm1(exponent));
      adding.add(x_surprises[t], surprises[t]);
      multiplying.add(x_surprises[t], log_surprises[t]);
    }
    const bool multiplies = t < negative_from && error_of_multiplying < error_of_adding;
    const bool helps =
        (multiplies ? error_of_multiplying : error_of_adding) < kClearlyBetter * error_of_none;
    const auto effect_at = [&](std::int64_t period) -> Effect {
      if (!helps) return {};
      if (!multiplies) return {1, adding.predict(x[period])};
      return {
          std::exp(std::clamp(multiplying.predict(x[period]), -kLargestExponent, kLargestExponent)),
          0};
    };
    // A day on which a shop was closed says nothing of its usual sales.
    const Effect effect = effect_at(t);
    effects.baseline[t] = effect.factor < 0.1 ? kNoValue : effect.remove(values[t]);
    for (; lead < leads.size() && leads[lead].origin == t; ++lead)
      effects.by_lead[lead] = effect_at(leads[lead].target());
  }
  return effects;
}

}  // namespace tabmlp
