#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "base/matrix.h"
#include "schema/values.h"

namespace tabmlp {

inline bool is_missing(const Values& column, std::size_t row) {
  return column.codes.empty() ? std::isnan(column.numbers[row]) : column.codes[row] < 0;
}

// The number of values that are not NaN.
inline std::size_t count_present(std::span<const double> numbers) {
  return std::ranges::count_if(numbers, [](double x) { return !std::isnan(x); });
}

// The row's number or its level's code, and minus infinity for a gap, so that cells can be sorted.
inline double sort_key(const Values& column, std::size_t row) {
  if (is_missing(column, row)) return -HUGE_VAL;
  return column.codes.empty() ? column.numbers[row] : column.codes[row];
}

// How many of the rows hold each level. Gaps come first, so the count of code c is at c + 1.
std::vector<std::size_t> count_levels(const Values& column, RowSpan rows);

// The same columns with only some of their rows.
std::vector<Values> select_rows(std::span<const Values> columns, RowSpan rows);

}  // namespace tabmlp
