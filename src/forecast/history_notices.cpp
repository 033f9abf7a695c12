#include "forecast/history_notices.h"

#include <algorithm>
#include <cmath>

#include "schema/rows.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

constexpr double kMostConflicting = 0.2;  // As a fraction of the rows.
// If a greater fraction of the periods is missing, they may well be zeros that nobody wrote down.
constexpr double kUsualMissing = 0.2;
constexpr std::size_t kFewValues = 8;

void report_rows(const HistoryFlaws& flaws, const Table& table, const HistoryFormat& format,
                 const Context& context) {
  const auto rows = [&](CellCount some) {
    return fmt::format("{}: {} ({}{}: {})", table.source(), counted(some.count, "row"),
                       some.count > 1 ? "such as " : "", table.place(some.first_row),
                       quote(table.find(format.time().name)->text(some.first_row)));
  };
  if (static_cast<double>(flaws.conflicting.count) >
      kMostConflicting * static_cast<double>(table.rows())) {
    fail(
        "{} repeat the time of another row; name the columns that tell series apart in --series, "
        "or sum the rows of each period",
        rows(flaws.conflicting));
  }
  if (flaws.conflicting.count > 0)
    context.warn(
        rows(flaws.conflicting) +
        " with a repeated time and another value, averaged; if such rows add up, sum them first");
  if (flaws.closed.count > 0) {
    context.warn(fmt::format(
        "{} left out, since the step is {}; to forecast such times too, give each of them a row",
        rows(flaws.closed), format.timeline.description()));
  }
  for (const auto& [some, what] :
       {std::pair{flaws.copied, "with a repeated time and the same value, counted once"},
        {flaws.clock_changes, "with a time that repeats as the clocks go back, averaged"},
        {flaws.moved, "moved to the nearest step"},
        {flaws.trailing, "without a value at the end, left out as the future"}}) {
    if (some.count > 0) context.notice(rows(some) + " " + what);
  }
}

void report_missing(const History& history, const Table& table, const HistoryFormat& format,
                    const Context& context) {
  std::size_t periods = 0;
  std::size_t missing = 0;
  std::string example;
  for (const Series& series : history.series) {
    periods += series.values.size();
    missing += series.values.size() - count_present(series.values);
    if (missing == 0 || !example.empty()) continue;
    const auto gap =
        std::ranges::find_if(series.values, [](double value) { return std::isnan(value); });
    example = format.timeline.text_of(
        format.timeline.time_of(series.first + (gap - series.values.begin()), series.anchor));
    if (format.series_columns > 0) example += " of " + quote(format.series_name(table, series.row));
  }
  if (missing == 0) return;
  const std::string text =
      fmt::format("{}: no value in {} of {} (such as {}), taken as missing and not as zero",
                  table.source(), missing, counted(periods, "period"), example);
  static_cast<double>(missing) > kUsualMissing* static_cast<double>(periods)
      ? context.warn(text + "; if they are zeros, add rows that say so")
      : context.notice(text);
}

void report_series(const History& history, const Table& table, const HistoryFormat& format,
                   const Context& context) {
  const std::int64_t first = std::ranges::min_element(history.series, {}, &Series::first)->first;
  const std::int64_t end = std::ranges::max_element(history.series, {}, &Series::end)->end();
  const auto report = [&](const auto& applies, const char* what) {
    std::vector<std::string> names;
    for (const Series& series : history.series) {
      if (applies(series)) names.push_back(quote(format.series_title(table, series.row)));
    }
    if (!names.empty()) context.notice(fmt::format("series {}: {}", join_some(names), what));
  };
  const auto is_short = [](const Series& series) {
    return count_present(series.values) < kFewValues;
  };
  const auto is_constant = [&](const Series& series) {
    return !is_short(series) && std::ranges::none_of(series.values, [&](double value) {
      return std::islessgreater(value, series.values[0]);
    });
  };
  // A start that is only one step late is not worth a notice.
  report([&](const Series& series) { return series.first > first + 1; },
         "started late, and not taken as zero before");
  report([&](const Series& series) { return series.end() < end; },
         "ended early, and forecast from there; add rows without a value to forecast from the "
         "common end");
  report(is_short, "only a few values, so the forecast is rough");
  report(is_constant, "constant, and forecast to stay so");
  report(
      [&](const Series& series) { return !is_constant(series) && is_mostly_zero(series); },
      "mostly zero, so the forecast, which is a median, is often near zero too; --quantiles show "
      "how much may come");
}

}  // namespace

bool is_mostly_zero(const Series& series) {
  return 2 * static_cast<std::size_t>(std::ranges::count(series.values, 0.0)) >
         count_present(series.values);
}

void report_flaws(const HistoryFlaws& flaws, const History& history, const Table& table,
                  const HistoryFormat& format, const Context& context) {
  report_rows(flaws, table, format, context);
  std::vector<std::string> valueless;
  valueless.reserve(flaws.valueless.size());
  for (const std::size_t row : flaws.valueless)
    valueless.push_back(quote(format.series_name(table, row)));
  if (!valueless.empty())
    context.warn(fmt::format("series {}: no value, and so no forecast; give each at least one",
                             join_some(valueless)));
  report_missing(history, table, format, context);
  report_series(history, table, format, context);
}

}  // namespace tabmlp
