#include "ensemble/trends.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/statistics.h"
#include "ensemble/ridge.h"
#include "schema/rows.h"

namespace tabmlp {
namespace {

constexpr std::size_t kMostRows = 2'000;
// A slope must be this many standard errors from zero.
constexpr double kLeastT = 8;
// In each of these fractions of the rows at an end of the range, it must still be half as steep.
constexpr std::array kTailFractions = {0.3, 0.07};
// A column whose line spans more deviations than this for each of the target's is cancelled by
// another, as a start time is by an end time. Its line alone would lead far astray.
constexpr double kLargestEffect = 1.5;
constexpr double kFarthestReach = 10;  // In lengths of the column's range.
// A line in the logarithm of the target grows so fast that it may change it only by this factor.
constexpr double kLargestFactor = 4;
// A linear law counts as exact if its residuals have less than this deviation, on a scaled target.
constexpr double kExact = 0.1;

// One row's value of an input, and its residual under the linear model.
struct Point {
  double x = 0;
  double residual = 0;
  double weight = 1;
};

// The weighted least-squares line through some points.
struct Line {
  explicit Line(std::span<const Point> points) {
    Point sum{0, 0, 0};
    for (const auto& [x, residual, weight] : points)
      sum = {sum.x + weight * x, sum.residual + weight * residual, sum.weight + weight};
    double xx = 0;
    double xy = 0;
    double yy = 0;
    for (const Point& point : points) {
      const double x = point.x - sum.x / sum.weight;
      const double y = point.residual - sum.residual / sum.weight;
      xx += point.weight * x * x;
      xy += point.weight * x * y;
      yy += point.weight * y * y;
    }
    slope = xy / xx;
    error =
        std::sqrt(std::max(0.0, yy - slope * xy) / (static_cast<double>(points.size()) - 2) / xx);
    deviation = std::sqrt(xx / sum.weight);
  }

  double slope;
  double error;  // The slope's standard error. It is not finite if the points cannot give a line.
  double deviation;  // Of x.
};

// How many times the overall slope holds at one end of the sorted points, or 0 if it levels off.
// The slope there is taken to be the overall one, unless it clearly differs.
double steepness_at_end(std::span<const Point> points, bool above, double slope) {
  double steepness = 0;
  for (const double fraction : kTailFractions) {
    const auto count = static_cast<std::size_t>(fraction * static_cast<double>(points.size()));
    const Line tail(above ? points.last(count) : points.first(count));
    if (count < 5 || !std::isfinite(tail.error)) break;
    const double ratio = 1 + tail.slope / slope;
    const double margin = 2 * tail.error / std::abs(slope);
    if (ratio + margin < 0.5) return 0;
    if (steepness == 0) steepness = std::min(2.0, std::clamp(1.0, ratio - margin, ratio + margin));
  }
  return steepness;
}

// Adds the trends of one number, whose coefficient in the linear model is `slope`.
void add_trends(Encoded& encoded, const NumericEncoder& numeric, int target, double slope,
                std::vector<Point> points) {
  const Line line(points);
  const double t = std::abs(slope) / line.error;
  if (!(t > kLeastT) || std::abs(slope) * line.deviation > kLargestEffect) return;
  // The more of the target the column explains, the farther its line is trusted. The unit is the
  // column's range, or the stretch over which the line crosses the target's range if that is less.
  const double signal_to_noise = t / std::sqrt(static_cast<double>(points.size()));
  const TargetScale& scale = encoded.target.scales[target];
  const double low = numeric.quantiles.front();
  const double high = numeric.quantiles.back();
  const double rate = std::abs(slope * numeric.scale);
  double reach = std::clamp(signal_to_noise, 1.0, kFarthestReach) *
                 std::min(high - low, (scale.high - scale.low) / rate);
  if (encoded.target.logarithm)
    reach = std::min(reach, std::log(kLargestFactor) / scale.deviation / rate);

  std::ranges::stable_sort(points, {}, &Point::x);
  for (const bool above : {false, true}) {
    const double steepness = steepness_at_end(points, above, slope);
    const double limit = above ? high + reach : low - reach;
    // Under the log link, a falling line would soon predict zero, which makes any event impossible.
    const bool falls = above == (slope < 0);
    if (steepness == 0 || !std::isfinite(limit) ||
        (falls && encoded.target.objective.traits().link == Link::log))
      continue;
    encoded.encoder.trends.push_back(
        {numeric.source, target, above ? high : low, limit, steepness * slope * numeric.scale});
  }
}

// Where a trend takes over from a column, its formulas must stop, or the effect would count twice.
void bound_operands(Encoder& encoder) {
  for (NumericEncoder& numeric : encoder.numerics) {
    if (!numeric.formula || numeric.formula->operation == Operation::phase) continue;
    numeric.operand_bounds = {-HUGE_VAL, HUGE_VAL, -HUGE_VAL, HUGE_VAL};
    for (const Trend& trend : encoder.trends) {
      const std::size_t side = trend.limit > trend.edge ? 1 : 0;
      if (trend.source == numeric.formula->left) numeric.operand_bounds[side] = trend.edge;
      if (trend.source == numeric.formula->right) numeric.operand_bounds[2 + side] = trend.edge;
    }
  }
}

}  // namespace

void fit_trends(Encoded& encoded, std::span<const Values> features, RowSpan rows,
                ThreadPool& pool) {
  Encoder& encoder = encoded.encoder;
  if (encoder.numerics.empty()) return;
  const Rows picked = sample_rows(rows, kMostRows);
  const std::size_t targets = encoded.target.width();
  Encoded sample{{encoder, encoded.target, {}},
                 {},
                 {{0, targets}, take_rows(encoded.targets.weights, picked)}};
  sample.target.objective = {Loss::mse};  // A trend is a line in the estimates, whatever the link.
  sample.targets.values.values = take_rows(encoded.targets.values.values, picked, targets);
  encoder.append(select_rows(features, picked), sample.inputs, pool);

  // If a product or a ratio explains the target, its two columns have no line of their own.
  const bool crowded = encoder.numerics.back().formula || encoder.shape().dense > kMostRidgeInputs;
  const Rows all = all_rows(picked.size());
  const Ridge ridge = fit_member(
      {.selects_inputs = crowded, .reads_products = true, .largest_effect = HUGE_VAL}, sample, all);
  Matrix<float> fitted(all.size(), targets);
  TrainedMlp::Workspace workspace;
  ridge.predict({&sample.inputs}, all, workspace, fitted[0]);

  for (std::size_t target = 0; target < targets; ++target) {
    Rows known = all;
    std::erase_if(known, [&](auto row) { return std::isnan(sample.targets.values[row][target]); });
    // With so few rows for each input, small residuals would prove nothing.
    if (known.size() < 2 * ridge.columns.size() + 8) continue;
    std::vector<double> residuals;
    for (const std::uint32_t row : known)
      residuals.push_back(sample.targets.values[row][target] - fitted[row][target]);
    // An exact law is followed below zero, even if no training target was there.
    if (spread_of(residuals).deviation < kExact)
      encoded.target.scales[target].never_negative = false;
    for (std::size_t input = 0; input < ridge.numbers(); ++input) {
      const NumericEncoder& numeric = encoder.numerics[ridge.columns[input]];
      if (!numeric.is_column()) continue;
      std::vector<Point> points;
      for (std::size_t i = 0; i < known.size(); ++i) {
        points.push_back({ridge.input(sample.inputs, known[i], input), residuals[i],
                          sample.targets.weight_of(known[i])});
      }
      add_trends(encoded, numeric, static_cast<int>(target),
                 ridge.coefficients[target * ridge.columns.size() + input], std::move(points));
    }
  }
  if (encoder.trends.empty()) return;
  encoder.trend_targets = static_cast<int>(targets);
  bound_operands(encoder);
}

}  // namespace tabmlp
