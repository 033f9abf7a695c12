#include "schema/calendar.h"

#include <date/date.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <string>

#include "base/display.h"
#include "base/strings.h"
#include "table/unicode.h"
#include "tabmlp/context.h"

namespace tabmlp {
namespace {

constexpr auto kMonths =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july",
                                     "august", "september", "october", "november", "december"});
constexpr auto kWeekdays = std::to_array<std::string_view>(
    {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});

// One component of a date. For a month's name, `value` is the month's number and `digits` is 0.
struct Part {
  int value = 0;
  std::size_t digits = 0;
};

Part take_number(std::string_view& text, std::size_t most_digits) {
  Part part;
  for (; part.digits < most_digits && !text.empty() && is_digit(text[0]); ++part.digits) {
    part.value = (10 * part.value) + (text[0] - '0');
    text.remove_prefix(1);
  }
  return part;
}

// Removes the next word if it is one of `names` or an abbreviation of one. Returns that name's
// position, counted from 1, or 0 for no match.
template <class Names>
int take_name(std::string_view& text, const Names& names) {
  const std::string_view word(text.begin(), std::ranges::find_if_not(text, is_ascii_letter));
  for (std::size_t i = 0; i < names.size() && word.size() >= 3; ++i) {
    if (names[i].starts_with(word)) {
      text.remove_prefix(word.size());
      return static_cast<int>(i) + 1;
    }
  }
  return 0;
}

struct Time {
  double seconds = kNoValue;  // after midnight UTC
  std::optional<int> offset{};
};

// The seconds are NaN unless all of `text` is a time. An empty text is midnight.
Time time_of_day(std::string_view text) {
  if (text.empty()) return {0};
  take_prefix(text, {"t", ", ", " at ", " "});
  Part hour = take_number(text, 2);
  if (hour.digits == 0 || !take_prefix(text, {":"})) return {};
  const Part minute = take_number(text, 2);
  double second = take_prefix(text, {":"}) ? take_number(text, 2).value : 0;
  if (take_prefix(text, {".", ","})) {
    const Part fraction = take_number(text, 9);
    second += fraction.value / std::pow(10.0, static_cast<double>(fraction.digits));
  }
  take_prefix(text, {" "});
  if (const bool afternoon = take_prefix(text, {"pm", "p.m."});
      afternoon || take_prefix(text, {"am", "a.m."})) {
    if (hour.value > 12) return {};
    hour.value = (hour.value % 12) + (afternoon ? 12 : 0);
    take_prefix(text, {" "});
  }
  bool has_offset = take_prefix(text, {"z", "utc", "gmt"});
  int offset = 0;
  if (const bool west = take_prefix(text, {"-"}); west || take_prefix(text, {"+"})) {
    has_offset = true;
    offset = 60 * take_number(text, 2).value;
    take_prefix(text, {":"});
    offset = (west ? -1 : 1) * (offset + take_number(text, 2).value);
  }
  if (!text.empty() || minute.digits != 2 || hour.value > 24 || minute.value > 59 || second >= 61) {
    return {};
  }
  return {(60.0 * ((60 * hour.value) + minute.value - offset)) + second,
          has_offset ? std::optional(60 * offset) : std::nullopt};
}

double midnight(Part year, Part month, Part day) {
  if (year.digits != 4 || month.digits > 2 || day.digits == 0 || day.digits > 2) {
    return kNoValue;
  }
  const date::year_month_day when = date::year(year.value) / month.value / day.value;
  if (!when.ok() || year.value < 1000) return kNoValue;
  return kSecondsPerDay * date::sys_days(when).time_since_epoch().count();
}

Timestamp certain(double seconds) { return {seconds, seconds}; }

// Decides which of the first `count` parts are the year, month and day. `dotted` says that points
// separated them, as they also do in decimals and version numbers.
Timestamp arrange(const std::array<Part, 3>& parts, std::size_t count, bool dotted,
                  int first_year) {
  const auto [a, b, c] = parts;
  constexpr Part kFirst{1, 1};
  const auto is_year = [](Part part) {
    return part.digits == 4 && part.value >= 1900 && part.value < 2100;
  };
  if (count == 1 && a.digits == 8 && is_year({a.value / 10000, 4})) {
    return certain(midnight({a.value / 10000, 4}, {a.value / 100 % 100, 2}, {a.value % 100, 2}));
  }
  if (count == 2 && !dotted && is_year(a) && b.digits != 1) return certain(midnight(a, b, kFirst));
  if (count == 2 && !dotted && is_year(b) && a.digits != 1) return certain(midnight(b, a, kFirst));
  if (count < 3) return certain(kNoValue);
  if (a.digits == 4) return certain(midnight(a, b, c));
  const bool short_year = c.digits == 2;
  const bool named = a.digits == 0 || b.digits == 0;
  if (!named && dotted && short_year && a.digits + b.digits < 4)
    return certain(kNoValue);  // a version number, such as 1.2.10
  const Part year = short_year ? Part{full_year(c.value, first_year), 4} : c;
  return {a.digits == 0 ? midnight(year, a, b) : midnight(year, b, a),
          b.digits == 0 ? midnight(year, b, a) : midnight(year, a, b), short_year};
}

// The start of 2024q1, 2024-q1 or q1 2024, or NaN.
double quarter_start(std::string_view text) {
  Part year = take_number(text, 4);
  take_prefix(text, {"-", " "});
  if (!take_prefix(text, {"q"})) return kNoValue;
  const int quarter = take_number(text, 1).value;
  if (year.digits == 0 && take_prefix(text, {"-", " ", "/"})) year = take_number(text, 4);
  if (!text.empty() || quarter < 1 || quarter > 4) return kNoValue;
  return midnight(year, {(3 * quarter) - 2, 2}, {1, 1});
}

}  // namespace

std::optional<Timestamp> parse_date(std::string_view typed, int first_year) {
  if (typed.size() > kLongestDate || !has_digit(typed)) return std::nullopt;
  // pandas writes a week as 2024-01-01/2024-01-07.
  if (typed.size() == 21 && typed[10] == '/' && parse_date(typed.substr(11), first_year)) {
    typed = typed.substr(0, 10);
  }
  const std::string lower = ascii_lower(typed);
  std::string_view text = lower;
  if (const double start = quarter_start(text); !std::isnan(start)) return certain(start);
  if (take_name(text, kWeekdays) != 0) take_prefix(text, {", ", " "});

  std::array<Part, 3> parts{};
  std::size_t count = 0;
  bool dotted = false, spaced = false, named = false;
  for (; count < parts.size() && !text.empty(); ++count) {
    if (count > 0) {
      dotted |= !named && text[0] == '.';
      spaced |= text[0] == ' ' || text[0] == ',';
      if (!take_prefix(text, {", ", ". ", " of ", " ", "-", "/", ".", "年", "月"}) && !named &&
          !is_ascii_letter(text[0])) {
        return std::nullopt;
      }
      if (text.empty()) break;
    }
    parts[count] = take_number(text, 8);
    if (parts[count].digits > 0) {
      take_prefix(text, {"st", "nd", "rd", "th", "日"});
    } else {
      parts[count].value = take_name(text, kMonths);
      if (parts[count].value == 0) return std::nullopt;
      named = true;
    }
  }
  if (count == 2 && lower.ends_with("月")) parts[1].digits = 2;  // unlike 2024-2, surely a month
  const Timestamp day = arrange(parts, count, dotted, first_year);
  const Time time = spaced && !named ? Time{} : time_of_day(text);
  if (std::isnan(time.seconds) || !day.is_date()) return std::nullopt;
  return Timestamp{day.day_first + time.seconds, day.month_first + time.seconds, day.short_year,
                   time.offset};
}

std::optional<double> parse_time_of_day(std::string_view typed) {
  if (typed.empty() || typed.size() > kLongestDate || !is_digit(typed[0])) return std::nullopt;
  const Time time = time_of_day(ascii_lower(typed));
  // What looks like an offset could be the end of a range, as in 09:00-17:00.
  if (std::isnan(time.seconds) || time.offset) return std::nullopt;
  return time.seconds;
}

int year_of(double seconds) {
  const date::sys_days day{date::days(static_cast<int>(std::floor(seconds / kSecondsPerDay)))};
  return static_cast<int>(date::year_month_day(day).year());
}

}  // namespace tabmlp
