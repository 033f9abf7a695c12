#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "table/cells.h"
#include "tabmlp/table.h"

// Rows of totals, which are known by their label or by their values.
namespace tabmlp {

inline constexpr std::string_view kHoldsTotals = "the row holds totals, not data";

bool is_total_label(std::string_view cell);

// Follows the chunks of a table, to tell whether its last row holds the sums of the others.
class ColumnSums {
 public:
  void add(const std::vector<Column>& chunk);
  // Whether the row has a word or a gap, and only numbers that are the sums of their columns.
  [[nodiscard]] bool match_last_row(const std::vector<Column>& last_chunk) const;

 private:
  struct Sum {
    double value = 0;
    std::size_t terms = 0;  // that are not zero

    void add(const Cells& cells, std::size_t rows);
  };

  std::vector<Sum> sums_;
};

// Whether the last row has a label such as "Total" that no other row has, and otherwise figures.
bool ends_in_total_label(const std::vector<Column>& columns);

}  // namespace tabmlp
