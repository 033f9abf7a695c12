#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <set>
#include <vector>

#include "schema/raw_column.h"

// Reads a whole column as dates or as times of day.
namespace tabmlp {

// A column read as dates. One order of day and month, and one century for each two-digit year,
// holds for all its cells.
class Dates {
 public:
  // `known` holds what training recorded about the column, and is empty during training.
  Dates(const RawColumn& raw, const ColumnSchema& known);

  [[nodiscard]] bool order_is_settled() const { return !ambiguous_row_ && !conflicting_row_; }
  void require_order() const;
  // Records how the column is written. Returns false if its two-digit years span so much that their
  // centuries are a guess.
  bool freeze(ColumnSchema& column) const;

  std::vector<double> seconds;  // since 1970; NaN if the cell is missing or not a date
  std::vector<int> offsets;     // each row's seconds ahead of UTC, or empty if all are zero
  std::size_t count = 0;        // of cells that are dates in one order or the other
  DateOrder order;
  CellCount with_offset, without_offset;

 private:
  const RawColumn& raw_;
  // The first row that is valid in both orders, if nothing chooses between them.
  std::optional<std::size_t> ambiguous_row_;
  // The first row that is valid only in the order that was not chosen.
  std::optional<std::size_t> conflicting_row_;
  std::set<int> short_years_;                        // those that were written with two digits
  double earliest_ = HUGE_VAL, latest_ = -HUGE_VAL;  // of the other dates, in seconds
};

// Each row's seconds after midnight, or NaN if its cell is missing or not a time of day.
std::vector<double> times_of_day(const RawColumn& raw);

// These test only the first few cells, so that most columns need not be parsed in full.
bool may_hold_dates(const RawColumn& raw);
bool may_hold_times(const RawColumn& raw);
// Whether --date-format matches one of those cells, or decides its order of day and month.
bool uses_date_format(const RawColumn& raw);

}  // namespace tabmlp
