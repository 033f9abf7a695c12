#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "forecast/point_model.h"
#include "tabmlp/forecast.h"

// Rolling backtests. The history is cut at several times, and what follows each cut is forecast by
// a model that saw nothing of it.
namespace tabmlp {

// The cuts that one model serves, in ascending order. It is trained on the periods before the
// first.
using Cuts = std::vector<std::int64_t>;

// The earliest first. It depends only on where the series start and end.
std::vector<Cuts> plan_cuts(const History& history, int horizon);

struct BacktestPoint {
  std::uint32_t series = 0;  // An index into History::series.
  std::int64_t cut = 0;
  int step = 1;
  double actual = 0;
  double seasonal_naive = 0;
  PointForecast parts{};
  double forecast = 0;  // The blend of those parts, which blend_points() sets.

  [[nodiscard]] std::int64_t period() const { return cut + step - 1; }
};

// What a report draws. The points are in order of model, series, cut and step.
struct BacktestPoints {
  std::vector<std::vector<std::string>> keys;  // Of each series in the training history.
  std::vector<BacktestPoint> points;
};

// Trains a model before the first cut, and forecasts the values that follow each one.
std::vector<BacktestPoint> run_backtests(const History& history, const HistoryFormat& format,
                                         const Cuts& cuts, const Options& options,
                                         const Context& context);

// Sets each point's forecast, with a share for the network that only values before its cut have
// chosen. Returns the share that all the points choose.
double blend_points(std::span<BacktestPoint> points, const History& history);

// About how many independent errors the points are worth. The steps of one forecast err alike, so
// this is the geometric mean of the number of forecasts and the number of points.
double independent_points(std::span<const BacktestPoint> points);

Backtest score_backtests(std::span<const BacktestPoint> points);

}  // namespace tabmlp
