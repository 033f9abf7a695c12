#include "forecast/backtest.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/machine.h"
#include "base/matrix.h"
#include "base/statistics.h"
#include "metrics/accumulator.h"

namespace tabmlp {
namespace {

constexpr std::int64_t kModels = 3;
// There are enough cuts for this many points, within the limits on their number.
constexpr std::int64_t kWantedPoints = 3'000;
constexpr std::int64_t kFewestCuts = 9;
constexpr std::int64_t kMostCuts = 60;
// Earlier cuts would leave so little to learn from that they would say nothing of the final model.
constexpr double kMostBacktested = 0.4;  // As a fraction of the history.
// Beyond these for one model, it forecasts a sample of the series.
constexpr std::size_t kMostPoints = 20'000;
constexpr std::size_t kFewestSeries = 20;

// A network learns little from a short history, so until backtests show otherwise, its share grows
// with the number of periods. It is a half at this many.
constexpr double kPeriodsForHalfShare = 2'000;
constexpr std::size_t kShares = 11;  // The network's share is tried in tenths.

// A few series may be longer or end later than the others, and must not decide for them.
template <class Measure>
std::int64_t upper_quartile(const History& history, const Measure& measure) {
  std::vector<std::int64_t> values(history.series.size());
  std::ranges::transform(history.series, values.begin(), measure);
  std::ranges::sort(values);
  return values[3 * values.size() / 4];
}

// The latest value at the target's place in the season, or else the latest value.
double seasonal_naive(std::span<const double> values, Lead lead, int season) {
  for (std::int64_t index = lead.same_place(season); index >= 0; index -= season) {
    if (!std::isnan(values[index])) return values[index];
  }
  return seasonal_naive(values, lead, 1);
}

double independent_among(double points, double first_steps) {
  return std::sqrt(points * first_steps);
}

// The absolute errors of some points under each share.
struct ShareErrors {
  void add(const BacktestPoint& point) {
    for (std::size_t i = 0; i < kShares; ++i)
      sums.at(i) += std::abs(point.actual - point.parts.blend(share_at(i)));
    ++points;
    starts += point.step == 1 ? 1 : 0;
  }

  // The mean of the shares, each weighted by how likely it makes the errors. With little evidence,
  // that stays near the `expected` one.
  [[nodiscard]] double best_share(double expected) const {
    const double least = std::ranges::min(sums);
    const double evidence = independent_among(points, starts);
    double sum = 0, total = 0;
    for (std::size_t i = 0; i < kShares; ++i) {
      const double likelihood = sums.at(i) == least ? 1 : std::pow(least / sums.at(i), evidence);
      const double weight = likelihood * std::exp(-std::pow((share_at(i) - expected) / 0.4, 2));
      sum += weight * share_at(i);
      total += weight;
    }
    return sum / total;
  }

  static double share_at(std::size_t index) { return static_cast<double>(index) / (kShares - 1); }

  std::array<double, kShares> sums{};
  double points = 0, starts = 0;
};

}  // namespace

std::vector<Cuts> plan_cuts(const History& history, int horizon) {
  const std::int64_t end = upper_quartile(history, &Series::end);
  const std::int64_t length =
      upper_quartile(history, [](const Series& series) { return std::ssize(series.values); });
  const auto span = std::max<std::int64_t>(
      1, static_cast<std::int64_t>(kMostBacktested * static_cast<double>(length)));
  const std::int64_t wanted =
      std::clamp(kWantedPoints / (horizon * std::ssize(history.series)), kFewestCuts, kMostCuts);
  // Cuts are a horizon apart, unless the history is too short for one to each model.
  const std::int64_t count = std::min(span, std::clamp(span / horizon, kModels, wanted));
  const std::int64_t stride = std::min<std::int64_t>(horizon, span / count);
  std::vector<Cuts> by_model(std::min(count, kModels));
  for (std::int64_t i = 0; i < count; ++i)
    by_model[i * std::ssize(by_model) / count].push_back(end - (count - i) * stride);
  return by_model;
}

std::vector<BacktestPoint> run_backtests(const History& history, const HistoryFormat& format,
                                         const Cuts& cuts, const Options& options,
                                         const Context& context) {
  const PointModel model = fit_point_model(history, format, cuts.front(), options, context);
  const int season = Seasons(model.plan.seasons).main;
  Rows scored = all_rows(history.series.size());
  std::erase_if(scored, [&](std::uint32_t i) {
    return history.series[i].first >= cuts.back() || history.series[i].end() <= cuts.front();
  });
  std::vector<Leads> requests;
  std::vector<BacktestPoint> points;
  for (const std::uint32_t index :
       sample_rows(scored, std::max(kFewestSeries, kMostPoints / (cuts.size() * model.horizon)))) {
    const Series& series = history.series[index];
    Leads request{&series};
    for (const std::int64_t cut : cuts) {
      for (int step = 1; cut > series.first && step <= model.horizon && cut + step <= series.end();
           ++step) {
        const Lead lead{cut - 1 - series.first, step};
        if (std::isnan(series.values[lead.target()])) continue;
        request.leads.push_back(lead);
        points.push_back({index, cut, step, series.values[lead.target()],
                          seasonal_naive(series.values, lead, season)});
      }
    }
    if (!request.leads.empty()) requests.push_back(std::move(request));
  }
  const std::vector<PointForecast> forecasts =
      model.forecast(history, format, requests, threads_or_default(options.threads), context);
  for (std::size_t i = 0; i < points.size(); ++i) points[i].parts = forecasts[i];
  return points;
}

double blend_points(std::span<BacktestPoint> points, const History& history) {
  double periods = 0;
  for (const Series& series : history.series) periods += static_cast<double>(series.values.size());
  const double expected = periods / (periods + kPeriodsForHalfShare);
  Rows by_period = all_rows(points.size());
  std::ranges::stable_sort(by_period, {}, [&](std::uint32_t i) { return points[i].period(); });
  std::map<std::int64_t, double> shares;  // By cut.
  for (const BacktestPoint& point : points) shares[point.cut];
  ShareErrors errors;
  auto next = by_period.begin();
  for (auto& [cut, share] : shares) {
    for (; next != by_period.end() && points[*next].period() < cut; ++next)
      errors.add(points[*next]);
    share = errors.best_share(expected);
  }
  for (; next != by_period.end(); ++next) errors.add(points[*next]);
  for (BacktestPoint& point : points) point.forecast = point.parts.blend(shares[point.cut]);
  return errors.best_share(expected);
}

double independent_points(std::span<const BacktestPoint> points) {
  return independent_among(
      static_cast<double>(points.size()),
      static_cast<double>(std::ranges::count(points, 1, &BacktestPoint::step)));
}

Backtest score_backtests(std::span<const BacktestPoint> points) {
  const auto column = [&](auto field) {
    std::vector<std::decay_t<decltype(points[0].*field)>> values(points.size());
    std::ranges::transform(points, values.begin(), field);
    return values;
  };
  std::vector<std::int64_t> cuts = column(&BacktestPoint::cut);
  sort_unique(cuts);
  const std::vector<double> actual = column(&BacktestPoint::actual);
  const auto scores_of = [&](const std::vector<double>& predicted) {
    return MetricAccumulator({1, actual, predicted}).scores({});
  };
  return {cuts.size(), points.size(), scores_of(column(&BacktestPoint::forecast)),
          scores_of(column(&BacktestPoint::seasonal_naive))};
}

}  // namespace tabmlp
