#include "features/dates.h"

#include <cmath>

#include "base/fail.h"
#include "features/calendar.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

Moment moment_of(const RawColumn& raw, Cell cell) {
  constexpr Moment kNone{kNoValue, kNoValue};
  // Short numbers such as 2011 would pass for %Y%m%d.
  if (cell.style == 0 && cell.value < 1e5) return kNone;
  if (!cell.is_word() && raw.date_format.empty() && !(cell.value >= 19e6 && cell.value < 21e6)) {
    return kNone;
  }
  const std::string text = raw.text(cell);
  if (!raw.date_format.empty()) {
    if (const auto seconds = parse_date(text, raw.date_format)) return {*seconds, *seconds};
  }
  return parse_date(text).value_or(kNone);
}

// The order that a format such as %d/%m/%Y also gives to cells that differ from it in detail.
DateOrder order_of(const std::string& format) {
  if (format.starts_with("%d")) return DateOrder::day_first;
  return format.starts_with("%m") ? DateOrder::month_first : DateOrder::unknown;
}

}  // namespace

Dates::Dates(const RawColumn& raw, DateOrder known)
    : seconds(raw.rows(), kNoValue), order(order_of(raw.date_format)), raw_(raw) {
  const Spellings spellings(raw);
  std::vector<Moment> moments;
  moments.reserve(spellings.cells.size());
  std::ptrdiff_t lead = 0;  // of day-first cells over month-first ones
  bool told = false;
  for (const Cell cell : spellings.cells) {
    const auto [day_first, month_first] = moments.emplace_back(moment_of(raw, cell));
    if (std::isnan(day_first) == std::isnan(month_first)) continue;
    lead += std::isnan(month_first) ? 1 : -1;
    told = true;
  }
  if (order == DateOrder::unknown) order = known;
  if (order == DateOrder::unknown && told) {
    order = lead >= 0 ? DateOrder::day_first : DateOrder::month_first;
  }
  for (std::size_t row = raw.rows(); row-- > 0;) {
    if (spellings.codes[row] < 0) continue;
    const auto [day_first, month_first] = moments[spellings.codes[row]];
    if (std::isnan(day_first) && std::isnan(month_first)) continue;
    ++count;
    if (order == DateOrder::unknown && day_first != month_first) doubt_ = row;
    seconds[row] = order == DateOrder::month_first ? month_first : day_first;
    if (std::isnan(seconds[row])) conflict_ = row;
  }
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

bool may_hold_dates(const RawColumn& raw) {
  int tried = 0;
  for (std::size_t row = 0; row < raw.rows() && tried < 16; ++row) {
    const Cell cell = raw[row];
    if (cell.is_word() && cell.word() == 0) continue;
    const Moment moment = moment_of(raw, cell);
    if (!std::isnan(moment.day_first) || !std::isnan(moment.month_first)) return true;
    ++tried;
  }
  return false;
}

}  // namespace tabmlp
