#include "forecast/outliers.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "forecast/smoother.h"

namespace tabmlp {
namespace {

// Both are in mean absolute surprises. The first is over six standard deviations of normal noise.
constexpr double kOutlier = 8;
constexpr double kDrawnIn = 2;
constexpr double kFewestSurprises = 12;
constexpr double kMemory = 100;

}  // namespace

std::vector<double> without_outliers(std::span<const double> values, int season) {
  // The smoother reads each value only after it has been drawn in.
  SmootherInput input(values, season, false);
  Smoother smoother({season, 0.3, 0.3}, input);
  std::vector<int> sides(values.size());  // 1 for a value that was far above, and -1 for one below.
  double usual = 0;
  double count = 0;
  int latest_side = 0;
  for (std::size_t t = 0; t < values.size(); smoother.advance(t++)) {
    if (std::cmp_less(t, season) || std::isnan(values[t])) continue;
    const double expected = smoother.forecast(1);
    const double surprise = values[t] - expected;
    // The last term is for the rounding errors of an exact series.
    if (count >= kFewestSurprises &&
        std::abs(surprise) > kOutlier * usual + 1e-9 * std::abs(expected))
      sides[t] = surprise > 0 ? 1 : -1;
    if (sides[t] != 0 && sides[t] != latest_side && sides[t] != sides[t - season]) {
      input.values[t] = std::max(std::min(values[t], 0.0), expected + sides[t] * kDrawnIn * usual);
    }
    latest_side = sides[t];
    // Outliers count in full, so that where spikes are usual, as in sparse demand, none is an
    // outlier.
    usual += (std::abs(surprise) - usual) / std::min(++count, kMemory);
  }
  return std::move(input.values);
}

}  // namespace tabmlp
