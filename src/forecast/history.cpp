#include "forecast/history.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/display.h"
#include "forecast/find_step.h"
#include "forecast/history_notices.h"
#include "forecast/timed_rows.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

// Memory goes by periods, so a history may have only so many for each row, beyond the first few.
constexpr double kMostPeriodsPerRow = 20;
constexpr double kPeriodsAlwaysAllowed = 10'000;
// With fewer gaps than this, a newer history does not show its step.
constexpr std::size_t kGapsToCheckStep = 5;

class HistoryReader {
 public:
  HistoryReader(const Table& table, const HistoryFormat& format, int threads,
                const Context& context)
      : table_(table),
        format_(format),
        rows_(table, format, format.series(), threads, context),
        targets_(
            std::move(read_values(table, format.schema, std::array{&format.target()}, 1, context)[0]
                          .numbers)) {
    drop_empty_ends();
    if (rows_.by_series.empty()) fail("{} has no row with both a time and a value", table.source());
    for (const auto& [key, rows] : rows_.by_series) {
      std::vector<double>& own = times_.emplace_back(take_rows(rows_.times, rows));
      own.erase(std::unique(own.begin(), own.end()), own.end());
      gaps_ += own.size() - 1;
    }
  }

  [[nodiscard]] std::optional<Timeline> try_step() const {
    return gaps_ == 0 ? std::nullopt
                      : find_timeline(times_, format_.time().type == ColumnType::date);
  }

  [[nodiscard]] Timeline find_step() const {
    const std::string column =
        fmt::format("{}, column {}", table_.source(), quote(format_.time().name));
    if (gaps_ == 0)
      fail("{}: no series has values at two times, so there is no step; check --time and --series",
           column);
    const bool dates = format_.time().type == ColumnType::date;
    if (const auto timeline = try_step()) {
      if (timeline->unit == Timeline::Unit::month && timeline->step == 13)
        fail(
            "{}: times such as 2001-02 are read as months, and are then 13 apart; write a fiscal "
            "year as one number",
            column);
      if (!dates && are_decimal_months())
        fail("{}: times such as 2018.01 look like months; write them as 2018-01", column);
      return *timeline;
    }
    const double gap = usual_gap(times_);
    fail(
        "{}: the times have no regular step, and are usually {} apart; sum or average the rows by "
        "a period such as an hour or a day, or number the periods",
        column,
        dates && gap >= 1 ? Timeline{Timeline::Unit::second, std::round(gap)}.description()
                          : number_text(gap) + (dates ? " seconds" : ""));
  }

  // Forecasts would be wrong in every way if the history had another step than the training one.
  void check_step() const {
    if (gaps_ < kGapsToCheckStep) return;
    const Timeline found = find_step();
    if (std::abs(found.length() / format_.timeline.length() - 1) > 0.01) {
      fail("{} has a step of {}, and the forecaster was trained on one of {}; train a new one",
           table_.source(), found.description(), format_.timeline.description());
    }
  }

  History read(const Context& context) {
    History history{{}, std::vector<std::vector<std::string>>(rows_.known.size())};
    for (std::size_t j = 0; j < rows_.known.size(); ++j)
      known_.push_back(known_numbers(rows_.known[j], history.levels[j]));
    auto times = times_.begin();
    for (const auto& [key, rows] : rows_.by_series) {
      context.throw_if_cancelled();
      Series series{.key = key, .row = rows.back(), .anchor = format_.timeline.anchor_of(*times++)};
      if (!rows_.utc_offsets.empty()) series.utc_offset = rows_.utc_offsets[rows.back()];
      fill(series, rows);
      if (series.values.empty()) {
        flaws_.valueless.push_back(rows.front());
      } else {
        history.series.push_back(std::move(series));
      }
    }
    if (history.series.empty())
      fail("{} has no value at a step of {}", table_.source(), format_.timeline.description());
    report_flaws(flaws_, history, table_, format_, context);
    return history;
  }

 private:
  [[nodiscard]] bool are_decimal_months() const {
    const auto is_month = [](double time) {
      return time > 1900 && time < 2100 && time > std::floor(time) &&
             time < std::floor(time) + 0.125;
    };
    return std::ranges::all_of(times_,
                               [&](const auto& own) { return std::ranges::all_of(own, is_month); });
  }

  // A series starts with its first value. Empty rows after the table's last value stand for the
  // future.
  void drop_empty_ends() {
    const auto has_value = [&](std::uint32_t row) { return !std::isnan(targets_[row]); };
    double latest = -HUGE_VAL;
    for (const auto& [key, rows] : rows_.by_series) {
      for (const std::uint32_t row : rows)
        latest = has_value(row) ? std::max(latest, rows_.times[row]) : latest;
    }
    for (auto& [key, rows] : rows_.by_series) {
      if (std::ranges::none_of(rows, has_value)) flaws_.valueless.push_back(rows.front());
      rows.erase(rows.begin(), std::ranges::find_if(rows, has_value));
      for (; !rows.empty() && rows_.times[rows.back()] > latest; rows.pop_back())
        flaws_.trailing.add(rows.back());
    }
    std::erase_if(rows_.by_series, [](const auto& entry) { return entry.second.empty(); });
  }

  void fill(Series& series, RowSpan rows) {
    const Timeline& timeline = format_.timeline;
    series.known.resize(known_.size());
    std::uint32_t previous = rows.front();
    double count = 0;  // Of the values in the latest period.
    for (const std::uint32_t row : rows) {
      const double time = rows_.times[row];
      const std::optional<std::int64_t> period = timeline.period_of(time, series.anchor);
      if (!period) {
        flaws_.closed.add(row);
        continue;
      }
      if (series.values.empty() && std::isnan(targets_[row])) continue;
      if (series.values.empty()) series.first = *period;
      if (timeline.has_dates() && timeline.time_of(*period, series.anchor) != time)
        flaws_.moved.add(row);
      if (*period >= series.end()) {
        extend(series, *period, previous, row);
        count = 0;
      }
      if (!std::isnan(targets_[row])) add_value(series.values.back(), ++count, previous, row);
      for (std::size_t j = 0; j < known_.size(); ++j) {
        // Of repeated rows, the greatest counts, so that their order does not matter.
        series.known[j].back() = std::fmax(series.known[j].back(), known_[j][row]);
      }
      previous = row;
    }
  }

  void extend(Series& series, std::int64_t period, std::uint32_t previous, std::uint32_t row) {
    const double added = static_cast<double>(period) + 1 - static_cast<double>(series.end());
    if (added > widest_.periods) widest_ = {added, previous, row};
    periods_ += added;
    if (periods_ >
        kPeriodsAlwaysAllowed + kMostPeriodsPerRow * static_cast<double>(table_.rows())) {
      const Column& column = *table_.find(format_.time().name);
      fail(
          "{}: at a step of {}, nearly all periods have no row, as between {} ({}) and {} ({}); "
          "mend those times, or sum or average the rows by a longer period",
          table_.source(), format_.timeline.description(), quote(column.text(widest_.before)),
          table_.place(widest_.before), quote(column.text(widest_.after)),
          table_.place(widest_.after));
    }
    series.values.resize(period + 1 - series.first, kNoValue);
    for (std::vector<double>& known : series.known) known.resize(series.values.size(), kNoValue);
  }

  // Adds a period's `count`-th value to their mean.
  void add_value(double& mean, double count, std::uint32_t previous, std::uint32_t row) {
    const double value = targets_[row];
    if (count == 1) {
      mean = value;
    } else if (value == mean) {
      flaws_.copied.add(row);
    } else {
      (follows_clock_change(previous, row) ? flaws_.clock_changes : flaws_.conflicting).add(row);
      mean += (value - mean) / count;
    }
  }

  [[nodiscard]] bool follows_clock_change(std::uint32_t previous, std::uint32_t row) const {
    if (!rows_.utc_offsets.empty()) return rows_.utc_offsets[previous] != rows_.utc_offsets[row];
    return format_.timeline.may_be_clock_change(rows_.times[row]);
  }

  struct Gap {
    double periods = 0;
    std::uint32_t before = 0, after = 0;
  };

  const Table& table_;
  const HistoryFormat& format_;
  TimedRows rows_;
  std::vector<double> targets_;
  std::vector<std::vector<double>> times_;  // The distinct ones of each series.
  std::vector<std::vector<double>> known_;  // [column][row]
  std::size_t gaps_ = 0;
  double periods_ = 0;
  Gap widest_;
  HistoryFlaws flaws_;
};

}  // namespace

History learn_history(const Table& table, HistoryFormat& format, int threads,
                      const Context& context) {
  HistoryReader reader(table, format, threads, context);
  format.timeline = reader.find_step();
  if (format.time().offsets == Offsets::present && format.timeline.length() <= 3600) {
    // Readings that are three hours apart in UTC seem to be hourly by a clock that changes.
    HistoryFormat in_utc = format;
    in_utc.local_clock = false;
    const auto timeline =
        HistoryReader(table, in_utc, threads, {.cancel = context.cancel}).try_step();
    if (timeline && timeline->length() > format.timeline.length()) {
      format = in_utc;
      format.timeline = *timeline;
      return read_history(table, format, threads, context);
    }
  }
  return reader.read(context);
}

History read_history(const Table& table, const HistoryFormat& format, int threads,
                     const Context& context) {
  HistoryReader reader(table, format, threads, context);
  reader.check_step();
  return reader.read(context);
}

}  // namespace tabmlp
