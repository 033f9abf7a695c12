#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <set>
#include <vector>

#include "schema/raw_column.h"

namespace tabmlp {

// A column read as dates, with one order of day and month and one window of years throughout.
class Dates {
 public:
  // `known` holds what training froze, if anything.
  Dates(const RawColumn& raw, const ColumnSchema& known);

  [[nodiscard]] bool order_is_settled() const { return !ambiguous_row_ && !conflicting_row_; }
  void require_order() const;
  // Returns false if two-digit years leave it open where one century ends and the next starts.
  bool freeze(ColumnSchema& column) const;

  std::vector<double> seconds;  // since 1970; NaN for a gap or a cell that is no date
  std::size_t count = 0;        // of cells that are dates in one order or the other
  DateOrder order;
  CellCount with_offset, without_offset;

 private:
  const RawColumn& raw_;
  std::optional<std::size_t>
      ambiguous_row_;  // a row that reads either way, with nothing to choose by
  std::optional<std::size_t> conflicting_row_;       // a row that only reads in the other order
  std::set<int> short_years_;                        // those that were written with two digits
  double earliest_ = HUGE_VAL, latest_ = -HUGE_VAL;  // of the other dates, in seconds
};

// Seconds after midnight; NaN for a gap or a cell that is no time of day.
std::vector<double> times_of_day(const RawColumn& raw);

// Quick looks at a few cells, to spare most columns the full reading.
bool may_hold_dates(const RawColumn& raw);
bool may_hold_times(const RawColumn& raw);
// Whether --date-format reads one of them, or gives it its order of day and month.
bool uses_date_format(const RawColumn& raw);

}  // namespace tabmlp
