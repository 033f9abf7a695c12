#include "schema/dates.h"

#include <algorithm>
#include <limits>
#include <tuple>

#include "base/fail.h"
#include "schema/calendar.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

// If two choices of century give the same span of years, the one nearer to kUsualYear wins. It is a
// constant, so that a model does not depend on the day of its training.
constexpr int kUsualYear = 1990;
constexpr int kLongestClearSpan = 90;  // years

std::optional<Timestamp> formatted(const RawColumn& raw, Cell cell, int first_year) {
  const DateFormat& format = raw.date_format;
  // Short numbers such as 2011 would pass for %Y%m%d.
  const bool short_number = cell.style == 0 && cell.value < 1e5;
  if (format.empty() || (short_number && !format.is_year() && !format.is_unix_time())) {
    return std::nullopt;
  }
  return format.date(raw.text(cell), first_year);
}

Timestamp timestamp_of(const RawColumn& raw, Cell cell, int first_year = kPosixFirstYear) {
  constexpr Timestamp kNone{kNoValue, kNoValue};
  if (const auto timestamp = formatted(raw, cell, first_year)) return *timestamp;
  if (!cell.is_word() && !(cell.value >= 19e6 && cell.value < 21e6)) return kNone;
  return parse_date(raw.text(cell), first_year).value_or(kNone);
}

double time_of(const RawColumn& raw, Cell cell) {
  if (!cell.is_word() && raw.date_format.empty()) return kNoValue;
  const std::string text = raw.text(cell);
  if (const auto seconds = raw.date_format.time_of_day(text)) return *seconds;
  return parse_time_of_day(text).value_or(kNoValue);
}

template <class Test>
bool any_early_cell(const RawColumn& raw, const Test& test) {
  int tried = 0;
  for (std::size_t row = 0; row < raw.rows() && tried < 16; ++row) {
    if (raw.is_missing(row)) continue;
    if (test(raw[row])) return true;
    ++tried;
  }
  return false;
}

}  // namespace

Dates::Dates(const RawColumn& raw, const ColumnSchema& known)
    : seconds(raw.rows(), kNoValue), raw_(raw) {
  const Spellings spellings(raw);
  std::vector<Timestamp> timestamps;
  timestamps.reserve(spellings.cells.size());
  std::ptrdiff_t lead = 0;  // day-first cells minus month-first cells
  bool any_shows_order = false;
  for (const Cell cell : spellings.cells) {
    const Timestamp timestamp = timestamps.emplace_back(timestamp_of(raw, cell, known.first_year));
    if (!timestamp.is_date()) continue;
    const double either = std::fmin(timestamp.day_first, timestamp.month_first);
    if (timestamp.short_year) {
      short_years_.insert(year_of(either));
    } else {
      earliest_ = std::min(earliest_, either);
      latest_ = std::max(latest_, either);
    }
    if (std::isnan(timestamp.day_first) == std::isnan(timestamp.month_first)) continue;
    lead += std::isnan(timestamp.month_first) ? 1 : -1;
    any_shows_order = true;
  }
  order =
      raw.date_format.order() != DateOrder::unknown ? raw.date_format.order() : known.date_order;
  if (order == DateOrder::unknown && any_shows_order) {
    order = lead >= 0 ? DateOrder::day_first : DateOrder::month_first;
  }
  const bool zoned = raw.column.cells().stored == Stored::zoned_timestamp;
  for (std::size_t row = 0; row < raw.rows(); ++row) {
    if (spellings.codes[row] < 0) continue;
    const Timestamp& timestamp = timestamps[spellings.codes[row]];
    if (!timestamp.is_date()) continue;
    ++count;
    (zoned || timestamp.offset ? with_offset : without_offset).add(row);
    if (timestamp.offset.value_or(0) != 0) {
      offsets.resize(raw.rows());
      offsets[row] = *timestamp.offset;
    }
    if (!ambiguous_row_ && order == DateOrder::unknown &&
        timestamp.day_first != timestamp.month_first)
      ambiguous_row_ = row;
    seconds[row] = order == DateOrder::month_first ? timestamp.month_first : timestamp.day_first;
    if (!conflicting_row_ && std::isnan(seconds[row])) conflicting_row_ = row;
  }
}

bool Dates::freeze(ColumnSchema& column) const {
  column.date_order = order;
  if (count == 0) return true;
  column.offsets = with_offset.count > without_offset.count ? Offsets::present : Offsets::absent;

  // The years that the column spans if two digits mean the hundred years from `first_year` on.
  const auto span_from = [&](int first_year) {
    int low = std::numeric_limits<int>::max(), high = std::numeric_limits<int>::min();
    if (earliest_ <= latest_) low = year_of(earliest_), high = year_of(latest_);
    for (const int year : short_years_) {
      low = std::min(low, full_year(year, first_year));
      high = std::max(high, full_year(year, first_year));
    }
    return std::pair(low, high);
  };
  // The shortest span wins. The hundred years are then centred on that span, to leave room for
  // earlier and later rows at prediction.
  const auto cost = [&](int first_year) {
    const auto [low, high] = span_from(first_year);
    const int middle = std::max((low + high) / 2, high - 49);
    return std::tuple(high - low, std::abs(middle - kUsualYear),
                      std::abs(first_year + 50 - middle));
  };
  for (int first_year = 1800; first_year <= 2050; ++first_year) {
    if (cost(first_year) < cost(column.first_year)) column.first_year = first_year;
  }
  const auto [low, high] = span_from(column.first_year);
  return short_years_.empty() || high - low <= kLongestClearSpan;
}

void Dates::require_order() const {
  if (ambiguous_row_) {
    fail(
        "{}: {} may start with the day or the month; pass --date-format %d/%m/%Y or "
        "--date-format %m/%d/%Y",
        raw_.place(*ambiguous_row_), quote(raw_.column.text(*ambiguous_row_)));
  }
  if (conflicting_row_) {
    const bool day = order == DateOrder::day_first;
    fail(
        "{}: {} cannot start with the {}, as this column's dates do; mend it, or pass "
        "--date-format {} if the whole file is so",
        raw_.place(*conflicting_row_), quote(raw_.column.text(*conflicting_row_)),
        day ? "day" : "month", day ? "%m/%d/%Y" : "%d/%m/%Y");
  }
}

std::vector<double> times_of_day(const RawColumn& raw) {
  const Spellings spellings(raw);
  std::vector<double> by_code = {kNoValue};
  for (const Cell cell : spellings.cells) by_code.push_back(time_of(raw, cell));
  std::vector<double> seconds(raw.rows());
  for (std::size_t row = 0; row < raw.rows(); ++row)
    seconds[row] = by_code[spellings.codes[row] + 1];
  return seconds;
}

bool may_hold_dates(const RawColumn& raw) {
  return any_early_cell(raw, [&](Cell cell) { return timestamp_of(raw, cell).is_date(); });
}

bool may_hold_times(const RawColumn& raw) {
  return any_early_cell(raw, [&](Cell cell) { return !std::isnan(time_of(raw, cell)); });
}

bool uses_date_format(const RawColumn& raw) {
  const DateFormat& format = raw.date_format;
  return !format.empty() && any_early_cell(raw, [&](Cell cell) {
    if (formatted(raw, cell, kPosixFirstYear) || format.time_of_day(raw.text(cell))) return true;
    const Timestamp timestamp = timestamp_of(raw, cell);
    return format.order() != DateOrder::unknown && timestamp.is_date() &&
           timestamp.day_first != timestamp.month_first;
  });
}

}  // namespace tabmlp
