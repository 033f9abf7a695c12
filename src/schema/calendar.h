#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>

// Parses dates and times of day in the common notations, when no --date-format is given.
namespace tabmlp {

inline constexpr std::size_t kLongestDate = 64;  // bytes

// A parsed date in seconds since 1970, UTC, under both readings of a text such as 01/02/2024. The
// two are equal if the text is unambiguous, and an impossible reading is NaN.
struct Timestamp {
  double day_first, month_first;
  bool short_year = false;      // the year was written with two digits
  std::optional<int> offset{};  // the seconds by which it is ahead of UTC, if that was written

  [[nodiscard]] bool is_date() const { return !std::isnan(day_first) || !std::isnan(month_first); }
};

// The year that ends in the same two digits as `year`, among the hundred years from `first_year`
// on.
constexpr int full_year(int year, int first_year) {
  return first_year + ((((year - first_year) % 100) + 100) % 100);
}

// Reads ISO 8601, 20240131, 31/01/2024, 1/31/24, 31-Jan-2024, January 31st, 2024, Jan 2024, 2024Q1
// and 2024年1月31日, with an optional time and offset. `typed` is tidy.
std::optional<Timestamp> parse_date(std::string_view typed, int first_year);

// Reads 08:30, 8:30:15.5 and 8:30 pm as seconds after midnight.
std::optional<double> parse_time_of_day(std::string_view typed);

int year_of(double seconds);

}  // namespace tabmlp
