// Forecasts with a trained forecaster, and lays out the result as a table.

#include <algorithm>
#include <cmath>

#include "base/machine.h"
#include "ensemble/predictor.h"
#include "forecast/future.h"
#include "forecast/history_notices.h"
#include "forecast/outliers.h"
#include "forecast/parts.h"
#include "table/unicode.h"
#include "table/writer.h"

namespace tabmlp {
namespace {

constexpr std::int64_t kMostRows = 10'000'000;
constexpr double kEndOfYear9999 = 253'402'300'800;

std::string offset_text(int seconds) {
  return seconds == 0 ? "Z"
                      : fmt::format("{}{:02}:{:02}", seconds < 0 ? '-' : '+',
                                    std::abs(seconds) / 3600, std::abs(seconds) / 60 % 60);
}

std::vector<Column> key_columns(const Forecast& forecast, const History& history,
                                const Table& table, const HistoryFormat& format) {
  std::vector<Column> columns;
  for (const ColumnSchema& series : format.series()) {
    const Column& source = *table.find(series.name);
    Cells cells;
    cells.declared = source.cells().declared;
    cells.stored = source.cells().stored;
    for (const std::size_t row : forecast.history_rows) cells.push_text(source.text(row));
    columns.emplace_back(series.name, std::move(cells));
  }
  const std::size_t steps = forecast.rows / history.series.size();
  Cells times;
  for (std::size_t row = 0; row < forecast.rows; ++row) {
    std::string text = format.timeline.text_of(forecast.times[row]);
    if (format.time().offsets == Offsets::present) {
      // ISO 8601 has no offset for a date alone.
      text += (text.find('T') == std::string::npos ? "T00:00:00" : "") +
              offset_text(history.series[row / steps].utc_offset);
    }
    times.push_text(text);
  }
  columns.emplace_back(format.time().name, std::move(times));
  return columns;
}

void add_value_columns(std::vector<Column>& columns, const Forecast& forecast,
                       const std::string& target, const PredictOptions& options) {
  columns.emplace_back(target, forecast.values);
  if (options.interval) {
    columns.emplace_back(target + "_low", forecast.low);
    columns.emplace_back(target + "_high", forecast.high);
  }
  const std::size_t levels = options.quantiles.size();
  for (std::size_t j = 0; j < levels; ++j) {
    std::vector<double> values(forecast.rows);
    for (std::size_t row = 0; row < forecast.rows; ++row)
      values[row] = forecast.quantiles[row * levels + j];
    columns.emplace_back(fmt::format("{}_q{}", target, options.quantiles[j]), std::move(values));
  }
}

// Nothing can tell yet whether an odd latest value is a wrong one or the start of a new level.
void warn_of_odd_ends(const History& history, const Table& table, const ForecasterParts& parts,
                      const Context& context) {
  // Known columns may well explain it.
  if (!parts.format.known().empty()) return;
  std::vector<std::string> names;
  for (const Series& series : history.series) {
    const double latest = series.values.back();
    const double taken =
        without_outliers(series.values, Seasons(parts.model.plan.seasons).main).back();
    // A spike in sparse demand is no surprise to its user.
    if (std::islessgreater(latest, taken) && !is_mostly_zero(series))
      names.push_back(quote(parts.format.series_title(table, series.row)));
  }
  if (names.empty()) return;
  context.warn(
      fmt::format("series {}: the latest value is far from the others, and is taken for an "
                  "outlier; if it starts a new level, forecast again after the next one",
                  join_some(names)));
}

}  // namespace

void check_forecast_size(const History& history, const Timeline& timeline, std::int64_t horizon) {
  if (std::ssize(history.series) * horizon > kMostRows) {
    fail(
        "{} steps of {} series would pass the limit of {} forecasts; shorten --horizon, or split "
        "the series among files",
        horizon, history.series.size(), kMostRows);
  }
  const Series& latest = *std::ranges::max_element(history.series, {}, &Series::end);
  // The first test keeps the calendar within its own range.
  if (timeline.has_dates() &&
      (timeline.length() * static_cast<double>(horizon) > kEndOfYear9999 ||
       timeline.time_of(latest.end() + horizon - 1, latest.anchor) >= kEndOfYear9999))
    fail<UsageError>("--horizon {} at a step of {} would pass the year 9999", horizon,
                     timeline.description());
}

History read_for_forecast(const ForecasterParts& parts, const Table& table, const Table* future,
                          int threads, const Context& context) {
  const HistoryFormat& format = parts.format;
  const std::vector<std::string> known = format.known_names();
  if (!known.empty() && future == nullptr)
    fail<UsageError>("the forecaster needs the next values of {}; give them with --future",
                     join_some(quote_each(known)));
  History history = read_history(table, format, threads, context);
  const std::int64_t horizon = parts.options.horizon.value();
  check_forecast_size(history, format.timeline, horizon);
  warn_of_odd_ends(history, table, parts, context);
  if (!known.empty())
    add_future(history, table, *future, format, static_cast<int>(horizon), context);
  return history;
}

Forecast forecast_history(const ForecasterParts& parts, const History& history, const Table& table,
                          const PredictOptions& options, const Context& context) {
  check_levels(options, false);
  const auto horizon = static_cast<int>(parts.options.horizon.value());
  Forecast forecast;
  std::vector<Leads> requests;
  for (const Series& series : history.series) {
    Leads& request = requests.emplace_back(Leads{&series});
    for (int step = 1; step <= horizon; ++step) {
      request.leads.push_back({std::ssize(series.values) - 1, step});
      forecast.times.push_back(
          parts.format.timeline.time_of(series.end() + step - 1, series.anchor));
      forecast.history_rows.push_back(series.row);
    }
  }
  for (const PointForecast& point : parts.model.forecast(
           history, parts.format, requests, threads_or_default(options.threads), context)) {
    const double value = forecast.values.emplace_back(point.blend(parts.share));
    const double size =
        parts.errors.size(point, value, 1 + static_cast<int>(forecast.rows++ % horizon));
    const auto quantile = [&](double level) {
      return std::max(point.floor, value + size * parts.errors.quantile(level));
    };
    for (const double level : options.quantiles) forecast.quantiles.push_back(quantile(level));
    if (!options.interval) continue;
    forecast.low.push_back(quantile((1 - *options.interval) / 2));
    forecast.high.push_back(quantile((1 + *options.interval) / 2));
  }
  std::vector<Column> columns = key_columns(forecast, history, table, parts.format);
  add_value_columns(columns, forecast, parts.format.target().name, options);
  forecast.table = Table(std::move(columns), "the forecast");
  return forecast;
}

Forecast Forecaster::predict(const Table& history, const PredictOptions& options,
                             const Context& context, const Table* future) const {
  check_levels(options, false);
  return forecast_history(
      *parts_,
      read_for_forecast(*parts_, history, future, threads_or_default(options.threads), context),
      history, options, context);
}

void write_forecast(const Forecast& forecast, const std::string& path, const Context& context) {
  check_output_name(path, Output::table, context);
  TableWriter writer(path, context);
  for (const Column& column : forecast.table.columns())
    writer.add_column_like(column.name(), column.cells());
  writer.end_row();
  for (std::size_t row = 0; row < forecast.rows; ++row) {
    for (const Column& column : forecast.table.columns()) {
      const Cell cell = column.cells()[row];
      cell.style == Style::kBinary ? writer.number(cell.value) : writer.text(column.text(row));
    }
    writer.end_row();
  }
  writer.commit();
}

}  // namespace tabmlp
