#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "features/schema.h"
#include "tabmlp/context.h"
#include "tabmlp/table.h"

namespace tabmlp {

// One column of a table, read as its schema says.
struct Values {
  // Numeric columns, and dates as seconds since 1970: finite, or NaN for a gap.
  std::vector<double> numbers;

  // Other columns: each row's index into `keys`, or -1 for a gap.
  std::vector<std::int32_t> codes;
  // Distinct values, in sorted order. A value has the same key however it was typed and whatever
  // table it is in. A text column's keys are its texts.
  std::vector<std::string> keys;
  std::vector<std::string> labels;  // how each key was typed, for showing to the user

  [[nodiscard]] std::size_t rows() const { return numbers.size() + codes.size(); }
};

// Finds each column in `table` by name and types its cells. An absent column is an error that
// names it; cells that do not fit their type become gaps and are reported to the context.
std::vector<Values> read_values(const Table& table, const Schema& schema,
                                std::span<const ColumnSchema* const> columns, int threads,
                                const Context& context);

// The key of a level as a user typed it, in an option or a rule.
std::string level_key(const ColumnSchema& column, std::string_view typed);

}  // namespace tabmlp
