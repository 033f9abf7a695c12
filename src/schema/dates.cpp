#include "schema/dates.h"

#include <algorithm>
#include <limits>
#include <tuple>

#include "base/fail.h"
#include "schema/calendar.h"
#include "schema/date_format.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

// Of two centuries that give the same span, the one nearer to this year is taken. It is fixed, so
// that a model does not depend on the day of its training.
constexpr int kUsualYear = 1990;
constexpr int kLongestClearSpan = 90;  // years

std::optional<Moment> formatted(const RawColumn& raw, Cell cell, const DateFormat& format,
                                int first_year) {
  // Short numbers such as 2011 would pass for %Y%m%d.
  const bool short_number = cell.style == 0 && cell.value < 1e5;
  if (format.empty() || (short_number && !format.is_year() && !format.is_unix_time())) {
    return std::nullopt;
  }
  return format.date(raw.text(cell), first_year);
}

Moment moment_of(const RawColumn& raw, Cell cell, const DateFormat& format,
                 int first_year = kPosixFirstYear) {
  constexpr Moment kNone{kNoValue, kNoValue};
  if (const auto moment = formatted(raw, cell, format, first_year)) return *moment;
  if (!cell.is_word() && !(cell.value >= 19e6 && cell.value < 21e6)) return kNone;
  return parse_date(raw.text(cell), first_year).value_or(kNone);
}

double time_of(const RawColumn& raw, Cell cell, const DateFormat& format) {
  if (!cell.is_word() && format.empty()) return kNoValue;
  const std::string text = raw.text(cell);
  if (const auto seconds = format.time_of_day(text)) return *seconds;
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
  const DateFormat format(raw.date_format);
  const Spellings spellings(raw);
  std::vector<Moment> moments;
  moments.reserve(spellings.cells.size());
  std::ptrdiff_t lead = 0;  // of day-first cells over month-first ones
  bool told = false;
  for (const Cell cell : spellings.cells) {
    const Moment moment = moments.emplace_back(moment_of(raw, cell, format, known.first_year));
    if (!moment.is_date()) continue;
    const double either = std::fmin(moment.day_first, moment.month_first);
    if (moment.short_year) {
      short_years_.insert(year_of(either));
    } else {
      earliest_ = std::min(earliest_, either);
      latest_ = std::max(latest_, either);
    }
    if (std::isnan(moment.day_first) == std::isnan(moment.month_first)) continue;
    lead += std::isnan(moment.month_first) ? 1 : -1;
    told = true;
  }
  order = format.order() != DateOrder::unknown ? format.order() : known.date_order;
  if (order == DateOrder::unknown && told) {
    order = lead >= 0 ? DateOrder::day_first : DateOrder::month_first;
  }
  const bool zoned = raw.column.cells().stored == Stored::zoned_timestamp;
  for (std::size_t row = 0; row < raw.rows(); ++row) {
    if (spellings.codes[row] < 0) continue;
    const Moment& moment = moments[spellings.codes[row]];
    if (!moment.is_date()) continue;
    ++count;
    (zoned || moment.has_offset ? with_offset : without_offset).add(row);
    if (!doubt_ && order == DateOrder::unknown && moment.day_first != moment.month_first)
      doubt_ = row;
    seconds[row] = order == DateOrder::month_first ? moment.month_first : moment.day_first;
    if (!conflict_ && std::isnan(seconds[row])) conflict_ = row;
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
  // The shortest span wins. Its window is centred on it, to leave room for earlier and later rows.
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
  if (doubt_) {
    fail(
        "{}: {} may start with the day or the month; pass --date-format %d/%m/%Y or "
        "--date-format %m/%d/%Y",
        raw_.place(*doubt_), quote(raw_.column.text(*doubt_)));
  }
  if (conflict_) {
    const bool day = order == DateOrder::day_first;
    fail(
        "{}: {} cannot start with the {}, as this column's dates do; mend it, or pass "
        "--date-format {} if the whole file is so",
        raw_.place(*conflict_), quote(raw_.column.text(*conflict_)), day ? "day" : "month",
        day ? "%m/%d/%Y" : "%d/%m/%Y");
  }
}

std::vector<double> times_of_day(const RawColumn& raw) {
  const DateFormat format(raw.date_format);
  const Spellings spellings(raw);
  std::vector<double> by_code = {kNoValue};
  for (const Cell cell : spellings.cells) by_code.push_back(time_of(raw, cell, format));
  std::vector<double> seconds(raw.rows());
  for (std::size_t row = 0; row < raw.rows(); ++row)
    seconds[row] = by_code[spellings.codes[row] + 1];
  return seconds;
}

bool may_hold_dates(const RawColumn& raw) {
  const DateFormat format(raw.date_format);
  return any_early_cell(raw, [&](Cell cell) { return moment_of(raw, cell, format).is_date(); });
}

bool may_hold_times(const RawColumn& raw) {
  const DateFormat format(raw.date_format);
  return any_early_cell(raw, [&](Cell cell) { return !std::isnan(time_of(raw, cell, format)); });
}

bool uses_date_format(const RawColumn& raw) {
  const DateFormat format(raw.date_format);
  return !format.empty() && any_early_cell(raw, [&](Cell cell) {
    if (formatted(raw, cell, format, kPosixFirstYear) || format.time_of_day(raw.text(cell)))
      return true;
    const Moment moment = moment_of(raw, cell, format);
    return format.order() != DateOrder::unknown && moment.is_date() &&
           moment.day_first != moment.month_first;
  });
}

}  // namespace tabmlp
