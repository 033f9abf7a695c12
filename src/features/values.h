#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "features/schema.h"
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

// What read_values has to say, summed over the chunks of one file.
class ValueNotices {
 public:
  // Counts cells of which `what` is true; `examples` are the first few, with their places.
  void add(const std::string& source, const std::string& column, const std::string& what,
           std::size_t cells, std::span<const std::string> examples);
  void add(const ValueNotices& other);
  void report(const Context& context) const;

  static constexpr std::size_t kExamples = 3;

 private:
  struct Entry {
    std::string source, column, what;
    std::size_t cells = 0;
    std::vector<std::string> examples{};
  };
  std::vector<Entry> entries_;
};

// Finds each column in `table` by name and types its cells. An absent column is an error that
// names it; cells that do not fit their type become gaps and are reported to the context.
std::vector<Values> read_values(const Table& table, const Schema& schema,
                                std::span<const ColumnSchema* const> columns, int threads,
                                const Context& context);

std::vector<Values> read_values(const Table& table, const Schema& schema,
                                std::span<const ColumnSchema* const> columns, int threads,
                                ValueNotices& notices);

// The key of a level as a user typed it, in an option or a rule.
std::string level_key(const ColumnSchema& column, std::string_view typed);

}  // namespace tabmlp
