#pragma once

#include <span>
#include <vector>

#include "forecast/backtest.h"

// The distribution of a forecast's error, which gives its intervals and quantiles.
namespace tabmlp {

// An error is a size times a random number, whose distribution is the same for all forecasts:
//
//   size = the series' recent scale * step^growth * (forecast / level)^level_power
struct ErrorModel {
  double growth = 0.5;       // It is a half for a random walk.
  double level_power = 0;    // It is a half for counts, whose errors are larger at busy times.
  int backtested_steps = 1;  // Beyond these nothing was measured, so the growth is at least a half.
  double usual_scale = 0;    // Over the level. It stands in for the scale of a very short series.
  std::vector<double> quantiles{};  // Of the random number, at 1/200, 2/200, ... 199/200.

  [[nodiscard]] double size(const PointForecast& parts, double forecast, int step) const;
  [[nodiscard]] double quantile(double probability) const;
};

// Fits it to the backtests' errors. The fewer those are, the wider it is.
ErrorModel fit_error_model(std::span<const BacktestPoint> points);

void fields(Archive& archive, ErrorModel& model);

}  // namespace tabmlp
