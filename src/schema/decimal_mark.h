#pragma once

#include <cstddef>
#include <string>

#include "schema/schema.h"
#include "table/origin.h"

namespace tabmlp {

// How many of a column's cells tell of each decimal mark.
struct MarkCounts {
  std::size_t numbers = 0;             // with a mark or without
  std::size_t points = 0, commas = 0;  // those that can only have this decimal mark
  std::size_t ambiguous_points = 0;    // as 1.234 is
  std::size_t ambiguous_commas = 0;    // as 1,234 is

  [[nodiscard]] std::size_t ambiguous() const { return ambiguous_points + ambiguous_commas; }
  [[nodiscard]] std::size_t marked() const { return points + commas + ambiguous(); }
  [[nodiscard]] char ambiguous_mark() const {
    return ambiguous_commas > ambiguous_points ? ',' : '.';
  }
};

struct DecimalMark {
  // How the mark was chosen for cells such as 1,234 that could have either.
  enum class Basis {
    sure,  // there are no such cells, or the user, training or the column's other cells settle it
    assumed,  // by custom, by other columns or by a rare cell, which is worth a warning
    unknown,  // by nothing, which is an error
  };

  char mark = '.';
  Basis basis = Basis::sure;

  [[nodiscard]] char other() const { return mark == '.' ? ',' : '.'; }
  // What to say of an assumed mark, with the remedy.
  [[nodiscard]] std::string doubt() const;
};

// `known` holds what training froze, if anything.
DecimalMark choose_decimal(const MarkCounts& counts, const Origin& origin,
                           const ColumnSchema& known);

}  // namespace tabmlp
