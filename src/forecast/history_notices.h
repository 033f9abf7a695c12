#pragma once

#include <vector>

#include "forecast/history.h"
#include "schema/raw_column.h"

// Tells the user what was unusual about a history, and what was done about it.
namespace tabmlp {

// Counts of rows, by what reading found wrong with them.
struct HistoryFlaws {
  CellCount trailing;       // They have no value, and follow the last row that has one.
  CellCount closed;         // They are at a step that is not open.
  CellCount moved;          // Their time is not exactly that of their period.
  CellCount copied;         // They repeat both the time and the value of another row.
  CellCount clock_changes;  // They repeat a time because the clocks went back.
  CellCount conflicting;    // They repeat a time with another value, for no known reason.
  std::vector<std::size_t> valueless;  // One row of each series that has no value.
};

bool is_mostly_zero(const Series& series);

// Throws if so many times repeat that the rows cannot be of one series each.
void report_flaws(const HistoryFlaws& flaws, const History& history, const Table& table,
                  const HistoryFormat& format, const Context& context);

}  // namespace tabmlp
