#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tabmlp {

// Seconds since 1970, UTC, if 01/02/2024 starts with the day, and if it starts with the month.
// They are equal where the order is plain, and NaN where it is impossible.
struct Moment {
  double day_first, month_first;
};

// Reads ISO 8601, 20240131, 31/01/2024, 1/31/24, 31-Jan-2024, January 31st, 2024, Jan 2024 and
// 2024年1月31日, with an optional time and offset. `typed` is tidy.
std::optional<Moment> parse_date(std::string_view typed);

// Reads a date as strptime's `format` describes it.
std::optional<double> parse_date(const std::string& text, const std::string& format);

}  // namespace tabmlp
