#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "table/cells.h"
#include "tabmlp/table.h"

// Recognises a row of totals, either by its label or because it holds the sums of the rows above.
namespace tabmlp {

inline constexpr std::string_view kHoldsTotals = "the row holds totals, not data";

bool is_total_label(std::string_view cell);

// Sums each column over the chunks of a table. Every chunk but the last goes to add().
class ColumnSums {
 public:
  void add(const std::vector<Column>& chunk);
  // Whether the last row starts with a word or a missing value, and each of its numbers is the sum
  // of its column.
  [[nodiscard]] bool match_last_row(const std::vector<Column>& last_chunk) const;

 private:
  struct Sum {
    double value = 0;
    std::size_t terms = 0;  // the number of values that are not zero

    void add(const Cells& cells, std::size_t rows);
  };

  std::vector<Sum> sums_;
};

// Whether the last row has a label such as "Total" that no other row has, and otherwise only
// numbers.
bool ends_in_total_label(const std::vector<Column>& columns);

}  // namespace tabmlp
