#include "forecast/future.h"

#include <algorithm>
#include <cmath>

#include "forecast/timed_rows.h"
#include "table/unicode.h"

namespace tabmlp {

void add_future(History& history, const Table& table, const Table& future,
                const HistoryFormat& format, int steps, const Context& context) {
  // A table that lacks a series column, such as one of holidays, applies to each of its levels.
  std::vector<ColumnSchema> columns;
  Rows places;
  for (std::uint32_t j = 0; j < format.series_columns; ++j) {
    if (future.find(format.series()[j].name) == nullptr) continue;
    columns.push_back(format.series()[j]);
    places.push_back(j);
  }
  TimedRows rows(future, format, columns, 1, context);
  std::vector<std::vector<double>> known;
  known.reserve(rows.known.size());
  for (std::size_t j = 0; j < rows.known.size(); ++j)
    known.push_back(known_numbers(rows.known[j], history.levels[j]));

  const Timeline& timeline = format.timeline;
  for (Series& series : history.series) {
    const Rows& own = rows.by_series[take_rows(series.key, places)];
    const auto time_of = [&](std::uint32_t row) { return rows.times[row]; };
    for (std::int64_t period = series.end(); period < series.end() + steps; ++period) {
      const double time = timeline.time_of(period, series.anchor);
      const auto first = std::ranges::lower_bound(own, time - 0.2 * timeline.length(), {}, time_of);
      const RowSpan found(
          first, std::ranges::upper_bound(own, time + 0.2 * timeline.length(), {}, time_of));
      const auto where = [&] {
        const std::string name = format.series_name(table, series.row);
        return timeline.text_of(time) + (name.empty() ? "" : " of " + quote(name));
      };
      // The hour that the clocks skip in spring has no row, and takes that of the next hour.
      const bool skipped = timeline.may_be_clock_change(time) && first != own.end() &&
                           time_of(*first) - time <= 3600;
      if (found.empty() && !skipped)
        fail("{} has no row for {}; it needs one for each step of the horizon", future.source(),
             where());
      for (std::size_t j = 0; j < known.size(); ++j) {
        const double value = known[j][*first];
        const auto differs = [&](std::uint32_t row) {
          return std::islessgreater(known[j][row], value);
        };
        if (std::ranges::any_of(found, differs) && !timeline.may_be_clock_change(time))
          fail("{} has rows for {} that differ in {}; keep one, or add the --series columns",
               future.source(), where(), quote(format.known()[j].name));
        series.known[j].push_back(value);
      }
    }
  }
}

}  // namespace tabmlp
