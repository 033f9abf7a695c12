#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "schema/schema.h"
#include "tabmlp/context.h"
#include "tabmlp/table.h"

namespace tabmlp {

struct SparseMatrix;

// One column of a table, read as its schema says.
struct Values {
  // Numeric columns, and dates as seconds since 1970: finite, or NaN for a gap.
  std::vector<double> numbers;

  // Other columns: each row's index into `keys`, or -1 for a gap.
  std::vector<std::int32_t> codes;
  // Distinct values, in sorted order. A value has the same key however it was typed and whatever
  // table it is in. A text or id column's keys are its texts.
  std::vector<std::string> keys;
  std::vector<std::string> labels;  // how each key was typed, for showing to the user

  std::shared_ptr<const SparseMatrix> matrix{};  // of a sparse column, whose numbers are its rows

  [[nodiscard]] std::size_t rows() const { return numbers.size() + codes.size(); }
};

// What read_values has met in the chunks of one file, which it must be given in order and with the
// same columns. That lets it read every chunk in the same way, and sum up what it has to say.
class ValueNotices {
 public:
  ValueNotices();
  ValueNotices(ValueNotices&&) noexcept;
  ValueNotices& operator=(ValueNotices&&) noexcept;
  ~ValueNotices();

  void report(const Context& context) const;

 private:
  friend std::vector<Values> read_values(const Table& table, const Schema& schema,
                                         std::span<const ColumnSchema* const> columns, int threads,
                                         ValueNotices& notices);
  struct Record;
  std::vector<Record> records_;  // for each column
};

// Finds each column in `table` by name and types its cells. An absent column is an error that
// names it; cells that do not fit their type become gaps and are reported to the context.
std::vector<Values> read_values(const Table& table, const Schema& schema,
                                std::span<const ColumnSchema* const> columns, int threads,
                                const Context& context);

// The same for one chunk of a file. Each cell gets the value that it has when the file is read
// whole; if a chunk shows that an earlier one did not, that is an error.
std::vector<Values> read_values(const Table& table, const Schema& schema,
                                std::span<const ColumnSchema* const> columns, int threads,
                                ValueNotices& notices);

// Reads one column without notices, for a caller that knows they are given elsewhere.
Values read_silently(const Table& table, const Schema& schema, const ColumnSchema& column);

// The key of a level as a user typed it, in an option or a rule.
std::string level_key(const ColumnSchema& column, std::string_view typed);

}  // namespace tabmlp
