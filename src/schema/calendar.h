#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <string_view>

namespace tabmlp {

inline constexpr std::size_t kLongestDate = 64;  // bytes

// Seconds since 1970, UTC, if 01/02/2024 starts with the day, and if it starts with the month.
// They are equal where the order is plain, and NaN where it is impossible.
struct Timestamp {
  double day_first, month_first;
  bool short_year = false;  // it was written with two digits
  bool has_offset = false;  // from UTC

  [[nodiscard]] bool is_date() const { return !std::isnan(day_first) || !std::isnan(month_first); }
};

// Of the hundred years from `first_year` on, the one that ends in the same two digits as `year`.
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
