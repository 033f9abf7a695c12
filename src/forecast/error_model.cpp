#include "forecast/error_model.h"

#include <algorithm>
#include <cmath>

#include "base/matrix.h"
#include "base/statistics.h"

namespace tabmlp {
namespace {

constexpr int kProbabilities = 200;
constexpr std::size_t kMostPointsForShape = 5'000;
constexpr double kValuesForScale = 6;  // From this many on, a series' own errors give its scale.

// A tenth of the level is added, so that a forecast of zero does not claim to be certain.
double relative_level(const PointForecast& parts, double forecast) {
  return parts.level > 0 && parts.floor == 0 ? 0.1 + forecast / parts.level : 1;
}

double laplace_quantile(double probability) {
  return probability < 0.5 ? std::log(2 * probability) : -std::log(2 - 2 * probability);
}

double usual_scale_of(std::span<const BacktestPoint> points) {
  std::vector<double> ratios;
  for (const BacktestPoint& point : points) {
    if (point.parts.level > 0)
      ratios.push_back(std::abs(point.actual - point.forecast) / point.parts.level);
  }
  std::ranges::sort(ratios);
  // A series that has shown little of itself is less sure than most.
  // It is rounded, since beside the score of a tiny backtest it would give a value away.
  return ratios.empty() ? 0 : std::exp2(std::round(std::log2(quantile(ratios, 0.8))));
}

// Chooses the two powers under which the errors are likeliest, if those follow Laplace's
// distribution. Few errors cannot show them, so each is drawn towards a usual value.
void fit_powers(ErrorModel& model, std::span<const BacktestPoint> points, double evidence) {
  struct Sampled {
    double error, log_step, log_level;
  };
  std::vector<Sampled> sample;
  for (const std::uint32_t i : sample_rows(all_rows(points.size()), kMostPointsForShape)) {
    const BacktestPoint& point = points[i];
    if (point.parts.scale == 0) continue;
    sample.push_back({std::min(20.0, std::abs(point.actual - point.forecast) / point.parts.scale),
                      std::log(point.step), std::log(relative_level(point.parts, point.forecast))});
  }
  double least = HUGE_VAL;
  for (const double growth : {0.03, 0.06, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.75, 1.0}) {
    for (const double power : {0.0, 0.25, 0.5, 0.75, 1.0}) {
      double errors = 0, logs = 0;
      for (const auto& [error, log_step, log_level] : sample) {
        logs += growth * log_step + power * log_level;
        errors += error * std::exp(-growth * log_step - power * log_level);
      }
      const double loss =
          evidence * (std::log(errors) + logs / static_cast<double>(sample.size())) +
          std::pow((growth - 0.3) / 0.3, 2) + std::pow((power - 0.25) / 0.7, 2);
      if (!(loss < least)) continue;
      least = loss;
      model.growth = growth;
      model.level_power = power;
    }
  }
}

}  // namespace

double ErrorModel::size(const PointForecast& parts, double forecast, int step) const {
  const double own = std::min(1.0, parts.tried / kValuesForScale);
  const double measured = std::min(step, backtested_steps);
  return std::lerp(usual_scale * parts.level, parts.scale, own) * std::pow(measured, growth) *
         std::pow(step / measured, std::max(growth, 0.5)) *
         std::pow(relative_level(parts, forecast), level_power);
}

double ErrorModel::quantile(double probability) const {
  const double inside = std::clamp(probability, 1.0 / kProbabilities, 1 - 1.0 / kProbabilities);
  const double value =
      tabmlp::quantile(quantiles, (inside * kProbabilities - 1) / (kProbabilities - 2));
  // The tails go on as Laplace's do.
  return probability == inside ? value
                               : value * laplace_quantile(probability) / laplace_quantile(inside);
}

ErrorModel fit_error_model(std::span<const BacktestPoint> points) {
  ErrorModel model{.usual_scale = usual_scale_of(points)};
  for (const BacktestPoint& point : points)
    model.backtested_steps = std::max(model.backtested_steps, point.step);
  const double evidence = independent_points(points);
  fit_powers(model, points, evidence);

  std::vector<double> errors;
  for (const BacktestPoint& point : points) {
    const double size = model.size(point.parts, point.forecast, point.step);
    if (size > 0 && std::isfinite(size)) errors.push_back((point.actual - point.forecast) / size);
  }
  if (errors.empty()) errors = {-1, 1};
  std::ranges::sort(errors);
  std::vector<double> sizes = errors;
  for (double& size : sizes) size = std::abs(size);
  std::ranges::sort(sizes);
  // This scale of Laplace's distribution leaves as many errors within it, and ignores outliers.
  const double mean_size = quantile(sizes, 1 - std::exp(-1));

  // Few errors show neither the tails nor whether a lean to one side is more than chance, and they
  // leave the size itself in doubt.
  const double trust_in_tails = evidence / (evidence + 30);
  const double trust_in_lean = evidence / (evidence + 300);
  // Even many series share the same few cuts, so a twentieth is added in any case.
  const double widening = 1.05 + 1.5 / (evidence + 1);
  for (int i = 1; i < kProbabilities; ++i) {
    const double probability = static_cast<double>(i) / kProbabilities;
    const double even =
        std::copysign(quantile(sizes, std::abs(2 * probability - 1)), probability - 0.5);
    const double measured = std::lerp(even, quantile(errors, probability), trust_in_lean);
    const double value =
        widening * std::lerp(mean_size * laplace_quantile(probability), measured, trust_in_tails);
    // The forecast itself is the median.
    model.quantiles.push_back(2 * i < kProbabilities   ? std::min(value, 0.0)
                              : 2 * i > kProbabilities ? std::max(value, 0.0)
                                                       : 0);
  }
  return model;
}

void fields(Archive& archive, ErrorModel& model) {
  archive("growth", model.growth);
  archive("level_power", model.level_power);
  archive("backtested_steps", model.backtested_steps);
  archive("usual_scale", model.usual_scale);
  archive("quantiles", model.quantiles);
  archive.require(model.quantiles.size() + 1 == kProbabilities && model.backtested_steps > 0,
                  "quantiles");
}

}  // namespace tabmlp
