#include "features/calendar.h"

// GCC 12 sees an uninitialised value, wrongly, inside date::from_stream.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <date/date.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <locale>
#include <sstream>

#include "table/unicode.h"
#include "tabmlp/context.h"

namespace tabmlp {
namespace {

constexpr std::size_t kLongestDate = 64;
constexpr double kDay = 86400;

constexpr auto kMonths =
    std::to_array<std::string_view>({"january", "february", "march", "april", "may", "june", "july",
                                     "august", "september", "october", "november", "december"});
constexpr auto kWeekdays = std::to_array<std::string_view>(
    {"monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"});

// A number of so many digits, or a month's name, which has none.
struct Part {
  int value = 0;
  std::size_t digits = 0;
};

bool take(std::string_view& text, std::initializer_list<std::string_view> choices) {
  for (const std::string_view choice : choices) {
    if (text.starts_with(choice)) {
      text.remove_prefix(choice.size());
      return true;
    }
  }
  return false;
}

Part take_number(std::string_view& text, std::size_t most_digits) {
  Part part;
  for (; part.digits < most_digits && !text.empty() && is_digit(text[0]); ++part.digits) {
    part.value = (10 * part.value) + (text[0] - '0');
    text.remove_prefix(1);
  }
  return part;
}

// The place, from 1, of the name that the next word is or abbreviates; else 0.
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

// Seconds after midnight UTC, or NaN unless all of `text` is a time.
double time_of_day(std::string_view text) {
  if (text.empty()) return 0;
  take(text, {"t", ", ", " at ", " "});
  Part hour = take_number(text, 2);
  if (hour.digits == 0 || !take(text, {":"})) return kNoValue;
  const Part minute = take_number(text, 2);
  double second = take(text, {":"}) ? take_number(text, 2).value : 0;
  if (take(text, {".", ","})) {
    const Part fraction = take_number(text, 9);
    second += fraction.value / std::pow(10.0, static_cast<double>(fraction.digits));
  }
  take(text, {" "});
  if (const bool afternoon = take(text, {"pm", "p.m."}); afternoon || take(text, {"am", "a.m."})) {
    if (hour.value > 12) return kNoValue;
    hour.value = (hour.value % 12) + (afternoon ? 12 : 0);
    take(text, {" "});
  }
  take(text, {"z", "utc", "gmt"});
  int offset = 0;
  if (const bool west = take(text, {"-"}); west || take(text, {"+"})) {
    offset = 60 * take_number(text, 2).value;
    take(text, {":"});
    offset = (west ? -1 : 1) * (offset + take_number(text, 2).value);
  }
  if (!text.empty() || minute.digits != 2 || hour.value > 24 || minute.value > 59 || second >= 61) {
    return kNoValue;
  }
  return (60.0 * ((60 * hour.value) + minute.value - offset)) + second;
}

double midnight(Part year, Part month, Part day) {
  if ((year.digits != 2 && year.digits != 4) || month.digits > 2 || day.digits == 0 ||
      day.digits > 2) {
    return kNoValue;
  }
  if (year.digits == 2) year.value += year.value < 69 ? 2000 : 1900;  // as POSIX has it
  const date::year_month_day when = date::year(year.value) / month.value / day.value;
  if (!when.ok() || year.value < 1000) return kNoValue;
  return kDay * date::sys_days(when).time_since_epoch().count();
}

Moment certain(double seconds) { return {seconds, seconds}; }

Moment arrange(const std::array<Part, 3>& parts, std::size_t count, bool dotted) {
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
  if (a.digits == 0) return certain(midnight(c, a, b));
  if (b.digits == 0) return certain(midnight(c, b, a));
  if (dotted && c.digits == 2 && a.digits + b.digits < 4) return certain(kNoValue);  // a version
  return {midnight(c, b, a), midnight(c, a, b)};
}

}  // namespace

std::optional<Moment> parse_date(std::string_view typed) {
  if (typed.size() > kLongestDate || std::ranges::none_of(typed, is_digit)) return std::nullopt;
  std::string lower(typed);
  for (char& c : lower) c = is_ascii_letter(c) ? static_cast<char>(c | 0x20) : c;
  std::string_view text = lower;
  if (take_name(text, kWeekdays) != 0) take(text, {", ", " "});

  std::array<Part, 3> parts{};
  std::size_t count = 0;
  bool dotted = false, spaced = false, named = false;
  for (; count < parts.size() && !text.empty(); ++count) {
    if (count > 0) {
      dotted |= !named && text[0] == '.';
      spaced |= text[0] == ' ' || text[0] == ',';
      if (!take(text, {", ", ". ", " of ", " ", "-", "/", ".", "年", "月"}) && !named &&
          !is_ascii_letter(text[0])) {
        return std::nullopt;
      }
      if (text.empty()) break;
    }
    parts[count] = take_number(text, 8);
    if (parts[count].digits > 0) {
      take(text, {"st", "nd", "rd", "th", "日"});
    } else {
      parts[count].value = take_name(text, kMonths);
      if (parts[count].value == 0) return std::nullopt;
      named = true;
    }
  }
  if (count == 2 && lower.ends_with("月")) parts[1].digits = 2;  // unlike 2024-2, surely a month
  const Moment day = arrange(parts, count, dotted);
  const double time = spaced && !named ? kNoValue : time_of_day(text);
  if (std::isnan(time) || (std::isnan(day.day_first) && std::isnan(day.month_first))) {
    return std::nullopt;
  }
  return Moment{day.day_first + time, day.month_first + time};
}

std::optional<double> parse_date(const std::string& text, const std::string& format) {
  if (text.size() > kLongestDate || std::ranges::none_of(text, is_digit)) return std::nullopt;
  // A format without a day, such as %m/%Y, means the first of the month.
  for (const bool add_day : {false, true}) {
    if (add_day && format.find("%d") != std::string::npos) break;
    std::istringstream stream(add_day ? text + "|1" : text);
    stream.imbue(std::locale::classic());
    date::sys_time<std::chrono::microseconds> when;
    date::from_stream(stream, (add_day ? format + "|%d" : format).c_str(), when);
    if (!stream.fail() && stream.peek() == std::istringstream::traits_type::eof()) {
      return static_cast<double>(when.time_since_epoch().count()) / 1e6;
    }
  }
  return std::nullopt;
}

}  // namespace tabmlp
