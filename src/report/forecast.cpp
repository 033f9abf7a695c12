// The report on a forecast: the history and its future, and how the backtests went.

#include <algorithm>
#include <cmath>
#include <map>

#include "base/display.h"
#include "base/machine.h"
#include "forecast/parts.h"
#include "report/page.h"
#include "report/sections.h"

namespace tabmlp {
namespace {

using html::Axis;
using html::Chart;
using html::Mark;
using html::Page;

constexpr std::size_t kMostForecastCharts = 6;
constexpr std::size_t kMostBacktestCharts = 3;
constexpr std::size_t kMostSeriesListed = 200;
constexpr std::int64_t kMostPointsDrawn = 3'000;
constexpr int kMostStepsDrawn = 56;  // Beyond these, errors are averaged over neighbouring steps.
constexpr int kActual = 6, kOurs = 0, kNaive = 1;  // Colours.

// The mean absolute errors of some backtest points.
struct Errors {
  double ours = 0, naive = 0, count = 0;

  void add(const BacktestPoint& point) {
    ++count;
    ours += (std::abs(point.actual - point.forecast) - ours) / count;
    naive += (std::abs(point.actual - point.seasonal_naive) - naive) / count;
  }
};

template <class Key>
Chart error_chart(const std::string& title, const Axis& axis, std::span<const BacktestPoint> points,
                  const Key& key) {
  std::map<double, Errors> errors;
  for (const BacktestPoint& point : points) errors[key(point)].add(point);
  Chart chart{
      title,
      axis,
      {"mean absolute error"},
      {{.name = "forecast", .colour = kOurs}, {.name = "seasonal naive", .colour = kNaive}}};
  for (const auto& [at, error] : errors) {
    chart.series[0].add(at, error.ours);
    chart.series[1].add(at, error.naive);
  }
  return chart;
}

class ForecastPage {
 public:
  ForecastPage(const Forecaster& forecaster, const Table& table, const History& history)
      : forecaster_(forecaster),
        format_(forecaster.parts().format),
        horizon_(forecaster.options().horizon.value()),
        table_(table),
        history_(history),
        largest_(all_rows(history.series.size())) {
    std::vector<double> sizes;
    for (const Series& series : history.series) {
      double& size = sizes.emplace_back();
      for (const double value : series.values) size += std::isnan(value) ? 0 : std::abs(value);
    }
    std::ranges::stable_sort(largest_, std::greater(), [&](std::uint32_t i) { return sizes[i]; });
  }

  void add_verdict(Page& page) const {
    const Backtest& backtest = forecaster_.backtest();
    page.section("Verdict");
    page.boxes(
        "tiles",
        {{"Backtest mae", number_text(backtest.scores["mae"]),
          fmt::format("{}, {}", counted(backtest.cuts, "cut"), counted(backtest.points, "value"))},
         {"The seasonal naive forecast's", number_text(backtest.seasonal_naive["mae"]),
          forecaster_.seasons().empty() ? "the latest value" : "the value of a season before"},
         {"Horizon", counted(horizon_, "step"), "of " + forecaster_.step()},
         {"Series", std::to_string(history_.series.size()), counted(table_.rows(), "row")}});
    page.paragraph(describe_method(forecaster_.parts()));
  }

  void add_forecasts(Page& page, const Forecast& forecast, double interval) const {
    page.section("Forecast");
    std::vector<Chart> charts;
    const std::int64_t shown = std::max(
        {3 * horizon_, std::int64_t{2} * Seasons(forecaster_.seasons()).main, std::int64_t{40}});
    for (const std::uint32_t index : first_of(largest_, kMostForecastCharts, page)) {
      const Series& series = history_.series[index];
      Chart& chart = charts.emplace_back(history_chart(series, series.end() - shown));
      html::Series band{.mark = Mark::band,
                        .name = fmt::format("{:g}% interval", 100 * interval),
                        .colour = kOurs};
      html::Series line{.name = "forecast", .colour = kOurs};
      for (std::int64_t row = index * horizon_; row < (index + 1) * horizon_; ++row) {
        band.add(forecast.times[row], forecast.low[row]);
        band.z.push_back(forecast.high[row]);
        line.add(forecast.times[row], forecast.values[row]);
      }
      chart.series.insert(chart.series.end(), {band, line});
    }
    const Series& largest = history_.series[largest_[0]];
    if (std::ssize(largest.values) > shown) {
      charts.push_back(history_chart(largest, largest.first));
      charts.back().title += ": the whole history";
    }
    page.charts(charts);
  }

  void add_backtests(Page& page, const BacktestPoints& backtested) const {
    const std::vector<BacktestPoint>& points = backtested.points;
    // The history may be newer than the training one, so series are matched by key.
    std::map<std::uint32_t, std::vector<BacktestPoint>> by_series;
    for (const BacktestPoint& point : points) {
      const auto& key = backtested.keys[point.series];
      const auto found = std::ranges::lower_bound(history_.series, key, {}, &Series::key);
      if (found != history_.series.end() && found->key == key)
        by_series[found - history_.series.begin()].push_back(point);
    }
    Rows scored = largest_;
    std::erase_if(scored, [&](std::uint32_t index) { return !by_series.contains(index); });

    page.section("Backtests");
    page.paragraph(
        "The history was cut at several times, and what followed each cut was forecast by a model "
        "that had seen nothing of it.",
        "note");
    const auto group = static_cast<int>((horizon_ + kMostStepsDrawn - 1) / kMostStepsDrawn);
    std::vector<Chart> charts = {
        error_chart("Error by step", {"steps ahead"}, points,
                    [&](const BacktestPoint& point) {
                      const int first = (point.step - 1) / group * group + 1;
                      return first + (group - 1) / 2.0;
                    }),
        error_chart("Error by cut", time_axis(), points, [&](const BacktestPoint& point) {
          return format_.timeline.time_of(point.cut, history_.series[0].anchor);
        })};
    for (const std::uint32_t index : first_of(scored, kMostBacktestCharts, page))
      charts.push_back(backtest_chart(history_.series[index], by_series[index]));
    page.charts(charts);
    if (history_.series.size() == 1) return;

    page.section("Error by series");
    std::vector<std::pair<Errors, std::uint32_t>> errors;
    for (const auto& [index, own] : by_series) {
      errors.emplace_back(Errors{}, index);
      for (const BacktestPoint& point : own) errors.back().first.add(point);
    }
    std::ranges::stable_sort(errors, std::greater(),
                             [](const auto& entry) { return entry.first.ours; });
    page.paragraph(fmt::format("The forecast beat the seasonal naive one on {} of {} series. The "
                               "largest errors come first.",
                               std::ranges::count_if(errors,
                                                     [](const auto& entry) {
                                                       return entry.first.ours < entry.first.naive;
                                                     }),
                               errors.size()),
                   "note");
    using html::text;
    std::vector<std::vector<html::Markup>> rows = {{text("series"), text("mae"),
                                                    text("seasonal naive"), text("ratio"),
                                                    text("values scored")}};
    for (const auto& [error, index] :
         std::span(errors).first(std::min(errors.size(), kMostSeriesListed))) {
      rows.push_back({text(name_of(history_.series[index])), text(number_text(error.ours)),
                      text(number_text(error.naive)),
                      text(error.naive > 0 ? fmt::format("{:.2f}", error.ours / error.naive) : "-"),
                      text(number_text(error.count))});
    }
    page.table(rows, "<>");
  }

 private:
  static RowSpan first_of(RowSpan series, std::size_t most, Page& page) {
    if (series.size() <= most) return series;
    page.paragraph(fmt::format("The {} largest of {} series are drawn.", most, series.size()),
                   "note");
    return series.first(most);
  }

  [[nodiscard]] std::string name_of(const Series& series) const {
    return format_.series_title(table_, series.row);
  }

  [[nodiscard]] Axis time_axis() const {
    return {.title = format_.time().name, .dates = format_.timeline.has_dates()};
  }

  // A series from the period `from` on. One that is too long to draw is averaged over whole
  // seasons.
  [[nodiscard]] Chart history_chart(const Series& series, std::int64_t from) const {
    from = std::max(from, series.first);
    std::int64_t group = (series.end() - from + kMostPointsDrawn - 1) / kMostPointsDrawn;
    const auto season = std::ranges::lower_bound(forecaster_.seasons(), group);
    if (group > 1 && season != forecaster_.seasons().end() && *season < 30 * group) group = *season;
    html::Series line{
        .name = group > 1 ? fmt::format("history, as means of {} steps", group) : "history",
        .colour = kActual};
    for (std::int64_t start = from + (series.end() - from) % group; start < series.end();
         start += group) {
      double sum = 0, count = 0;
      for (const double value : std::span(series.values).subspan(start - series.first, group)) {
        sum += std::isnan(value) ? 0 : value;
        count += std::isnan(value) ? 0 : 1;
      }
      line.add(format_.timeline.time_of(start + group / 2, series.anchor), sum / count);
    }
    return {name_of(series), time_axis(), {format_.target().name}, {line}, true};
  }

  // The latest cuts, as far as they can be told apart in one chart.
  [[nodiscard]] Chart backtest_chart(const Series& series,
                                     std::span<const BacktestPoint> points) const {
    const std::int64_t from =
        std::max(points.front().cut, points.back().cut - std::max<std::int64_t>(2 * horizon_, 300));
    Chart chart{name_of(series) + ": the latest backtests",
                time_axis(),
                {format_.target().name},
                {{.name = "actual", .colour = kActual},
                 {.mark = Mark::dashes, .name = "seasonal naive", .colour = kNaive},
                 {.name = "forecast", .colour = kOurs}},
                true};
    std::int64_t cut = from;
    for (const BacktestPoint& point : points) {
      if (point.cut < from) continue;
      const double time = format_.timeline.time_of(point.period(), series.anchor);
      // A missing value breaks a line, so each cut has its own.
      if (std::exchange(cut, point.cut) != point.cut && horizon_ > 1) {
        chart.series[1].add(time, kNoValue);
        chart.series[2].add(time, kNoValue);
      }
      if (chart.series[0].x.empty() || time > chart.series[0].x.back())
        chart.series[0].add(time, point.actual);
      chart.series[1].add(time, point.seasonal_naive);
      chart.series[2].add(time, point.forecast);
    }
    return chart;
  }

  const Forecaster& forecaster_;
  const HistoryFormat& format_;
  std::int64_t horizon_;
  const Table& table_;
  const History& history_;
  Rows largest_;  // The series, by the sum of their values.
};

}  // namespace

std::string forecast_report(const Forecaster& forecaster, const Table& history,
                            const ForecastReportOptions& options, const Context& context,
                            const Table* future) {
  const ForecasterParts& parts = forecaster.parts();
  std::vector<std::string> notices;
  std::vector<std::string> warnings = options.warnings;
  const Context collecting{.on_notice = [&](const std::string& text) { notices.push_back(text); },
                           .cancel = context.cancel,
                           .on_warning =
                               [&](const std::string& text) {
                                 if (std::ranges::count(warnings, text) == 0)
                                   warnings.push_back(text);
                               }};
  const History series =
      read_for_forecast(parts, history, future, threads_or_default(options.threads), collecting);
  const double interval = options.interval.value_or(0.9);

  const ForecastPage sections(forecaster, history, series);
  Page page("Forecasting " + parts.format.target().name);
  sections.add_verdict(page);
  html::add_warnings(page, warnings);
  sections.add_forecasts(
      page, forecast_history(parts, series, history, {interval, options.threads}, context),
      interval);
  if (options.backtest_points) sections.add_backtests(page, *options.backtest_points);
  if (!notices.empty()) page.section("The history");
  for (const std::string& notice : notices) page.paragraph(notice + ".");
  return page.finish();
}

}  // namespace tabmlp
