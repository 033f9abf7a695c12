#include "forecast/future.h"

#include <algorithm>
#include <cmath>

#include "forecast/timed_rows.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

// The rows of one series that have the same time.
struct Moment {
  double time = 0;
  std::uint32_t row = 0;                    // The first of them.
  std::optional<std::size_t> differs_in{};  // A known column in which they disagree.
};

class Future {
 public:
  // `series` are those of the format's series columns that the table has.
  Future(const Table& table, const HistoryFormat& format, HistoryFormat::Columns series,
         History& history, const Context& context)
      : source_(table.source()), format_(format), rows_(table, format, series, 1, context) {
    for (std::size_t j = 0; j < rows_.known.size(); ++j)
      known_.push_back(known_numbers(rows_.known[j], history.levels[j]));
    for (const auto& [key, rows] : rows_.by_series) {
      std::vector<Moment>& moments = moments_[key];
      for (const std::uint32_t row : rows) {
        if (moments.empty() || moments.back().time != rows_.times[row])
          moments.push_back({rows_.times[row], row});
        for (std::size_t j = 0; j < known_.size(); ++j) {
          if (std::islessgreater(known_[j][row], known_[j][moments.back().row]))
            moments.back().differs_in = j;
        }
      }
    }
  }

  // `name` is the series' own, for messages.
  void append(Series& series, const SeriesKey& key, const std::string& name, int steps) {
    const Timeline& timeline = format_.timeline;
    const std::vector<Moment>& moments = moments_[key];
    const double tolerance = kStepTolerance * timeline.length();
    const double shift = clock_shift(series, moments);
    for (std::int64_t period = series.end(); period < series.end() + steps; ++period) {
      const double time = timeline.time_of(period, series.anchor);
      const auto found =
          std::ranges::lower_bound(moments, time + shift - tolerance, {}, &Moment::time);
      const auto where = [&] {
        return timeline.text_of(time) + (name.empty() ? "" : " of " + quote(name));
      };
      // When the clocks change, an hour has no row or two, and the next row serves.
      const bool changes = timeline.may_be_clock_change(time);
      if (found == moments.end() || found->time > time + shift + (changes ? 3600 : tolerance))
        fail("{} has no row for {}; it needs one for each step of the horizon", source_, where());
      if (found->differs_in && !changes) {
        fail("{} has rows for {} that differ in {}; keep one, or add the --series columns", source_,
             where(), quote(format_.known()[*found->differs_in].name));
      }
      for (std::size_t j = 0; j < known_.size(); ++j)
        series.known[j].push_back(known_[j][found->row]);
    }
  }

 private:
  // How far the table's clock is ahead of the series' own, as when one of them is written in UTC.
  [[nodiscard]] double clock_shift(const Series& series, std::span<const Moment> moments) const {
    const double start = format_.timeline.time_of(series.end(), series.anchor);
    if (moments.empty() || format_.time().offsets != Offsets::present) return 0;
    const auto found =
        std::min(std::ranges::lower_bound(moments, start, {}, &Moment::time), moments.end() - 1);
    return (rows_.utc_offsets.empty() ? 0 : rows_.utc_offsets[found->row]) - series.utc_offset;
  }

  std::string source_;
  const HistoryFormat& format_;
  TimedRows rows_;
  std::vector<std::vector<double>> known_;  // [column][row]
  std::map<SeriesKey, std::vector<Moment>> moments_;
};

// Warns of values in the future that are of a kind that the history never has.
void warn_of_new_values(const History& history, std::size_t column, const std::string& place,
                        const Context& context) {
  const bool categorical = !history.levels[column].empty();
  const auto kind_of = [&](double value) {
    return std::isnan(value) ? 0 : categorical ? 2 + static_cast<std::size_t>(value) : 1;
  };
  std::vector<bool> seen(2 + history.levels[column].size());
  for (const Series& series : history.series) {
    for (std::size_t t = 0; t < series.values.size(); ++t) {
      if (!std::isnan(series.values[t])) seen[kind_of(series.known[column][t])] = true;
    }
  }
  for (const Series& series : history.series) {
    for (const double value : std::span(series.known[column]).subspan(series.values.size())) {
      if (seen[kind_of(value)]) continue;
      context.warn(
          fmt::format("{} has {}, which the history never has, so its effect is a guess; write the "
                      "column as the history does",
                      place,
                      std::isnan(value) ? "an empty cell"
                      : categorical     ? quote(history.level(column, value))
                                        : "a number"));
      return;
    }
  }
}

}  // namespace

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
  Future rows(future, format, columns, history, context);
  for (Series& series : history.series)
    rows.append(series, take_rows(series.key, places), format.series_name(table, series.row),
                steps);
  for (std::size_t j = 0; j < format.known().size(); ++j)
    warn_of_new_values(history, j,
                       fmt::format("{}, column {}", future.source(), quote(format.known()[j].name)),
                       context);
}

}  // namespace tabmlp
