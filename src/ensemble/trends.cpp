#include "ensemble/trends.h"

#include <algorithm>
#include <cmath>

#include "base/statistics.h"
#include "ensemble/ridge.h"

namespace tabmlp {
namespace {

constexpr std::size_t kMostRows = 2'000;
constexpr double kLeastT = 8;          // A slope must be this many standard errors from zero,
constexpr double kTailFraction = 0.3;  // and among this fraction of the rows at an end of the range
constexpr double kLeastTailSlope = 0.5;  // it must not have fallen below this fraction of itself.
constexpr double kFarthestReach = 10;    // In lengths of the column's range.
// A linear law counts as exact if its residuals have less than this deviation, on a scaled target.
constexpr double kExact = 0.1;

// One row's value of an input, and its residual under the linear model.
struct Point {
  double x = 0;
  double residual = 0;
};

// The least-squares line through some points.
struct Line {
  explicit Line(std::span<const Point> points) {
    const auto count = static_cast<double>(points.size());
    Point mean;
    for (const auto& [x, residual] : points)
      mean = {mean.x + x / count, mean.residual + residual / count};
    double xx = 0;
    double xy = 0;
    double yy = 0;
    for (const auto& [x, residual] : points) {
      xx += (x - mean.x) * (x - mean.x);
      xy += (x - mean.x) * (residual - mean.residual);
      yy += (residual - mean.residual) * (residual - mean.residual);
    }
    slope = xy / xx;
    error = std::sqrt(std::max(0.0, yy - slope * xy) / (count - 2) / xx);
  }

  double slope;
  double error;  // The slope's standard error. It is not finite if the points cannot give a line.
};

// Adds the trends of one number, whose coefficient in the linear model is `slope`.
void add_trends(Encoded& encoded, const NumericEncoder& numeric, int target, double slope,
                std::vector<Point> points) {
  const double t = std::abs(slope) / Line(points).error;
  if (!(t > kLeastT)) return;
  // The more of the target the column explains, the farther its line is trusted. The unit is the
  // column's range, or the stretch over which the line crosses the target's range if that is less.
  const double signal_to_noise = t / std::sqrt(static_cast<double>(points.size()));
  const TargetScale& scale = encoded.target.scales[target];
  const auto [low, high] = std::pair(numeric.quantiles.front(), numeric.quantiles.back());
  const double reach =
      std::clamp(signal_to_noise, 1.0, kFarthestReach) *
      std::min(high - low, (scale.high - scale.low) / std::abs(slope * numeric.scale));

  std::ranges::stable_sort(points, {}, &Point::x);
  const auto count = static_cast<std::size_t>(kTailFraction * static_cast<double>(points.size()));
  for (const bool above : {false, true}) {
    const Line tail(above ? std::span(points).last(count) : std::span(points).first(count));
    // The slope at this end is taken to be the overall one, unless it clearly differs.
    const double ratio = 1 + tail.slope / slope;
    const double margin = 2 * tail.error / std::abs(slope);
    const double limit = above ? high + reach : low - reach;
    if (count < 3 || !std::isfinite(margin + limit) || ratio + margin < kLeastTailSlope) continue;
    const double followed = std::min(2.0, std::clamp(1.0, ratio - margin, ratio + margin));
    encoded.encoder.trends.push_back(
        {numeric.source, target, above ? high : low, limit, followed * slope * numeric.scale});
  }
}

}  // namespace

void fit_trends(Encoded& encoded, RowSpan rows) {
  Encoder& encoder = encoded.encoder;
  if (encoder.numerics.empty()) return;

  const Rows sample = sample_rows(rows, kMostRows);
  const Ridge ridge =
      fit_member({.selects_inputs = encoder.shape().dense > kMostRidgeInputs}, encoded, sample);
  Matrix<float> fitted(sample.size(), ridge.intercepts.size());
  TrainedMlp::Workspace workspace;
  ridge.predict({&encoded.inputs}, sample, workspace, fitted[0]);

  for (std::size_t target = 0; target < fitted.width; ++target) {
    Rows known;
    std::vector<double> residuals;
    for (std::size_t i = 0; i < sample.size(); ++i) {
      const double residual = encoded.targets.values[sample[i]][target] - fitted[i][target];
      if (std::isnan(residual)) continue;
      known.push_back(sample[i]);
      residuals.push_back(residual);
    }
    // With so few rows for each input, small residuals would prove nothing.
    if (known.size() < 2 * ridge.columns.size() + 8) continue;
    // An exact law is followed below zero, even if no training target was there.
    if (spread_of(residuals).deviation < kExact)
      encoded.target.scales[target].never_negative = false;
    for (std::size_t input = 0; input < ridge.numbers(); ++input) {
      const NumericEncoder& numeric = encoder.numerics[ridge.columns[input]];
      if (!numeric.is_column()) continue;
      std::vector<Point> points;
      for (std::size_t i = 0; i < known.size(); ++i)
        points.push_back({ridge.input(encoded.inputs, known[i], input), residuals[i]});
      add_trends(encoded, numeric, static_cast<int>(target),
                 ridge.coefficients[target * ridge.columns.size() + input], std::move(points));
    }
  }
  if (!encoder.trends.empty()) encoder.trend_targets = static_cast<int>(fitted.width);
}

}  // namespace tabmlp
