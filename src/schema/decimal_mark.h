#pragma once

#include <cstddef>
#include <string>

#include "schema/schema.h"
#include "table/origin.h"

// Chooses whether a column's decimal mark is a point or a comma. It matters for ambiguous cells
// such as 1,234, where the same character could separate thousands.
namespace tabmlp {

// How many of a column's cells give evidence for each decimal mark.
struct MarkCounts {
  std::size_t numbers = 0;             // all numeric cells, with a mark or without
  std::size_t points = 0, commas = 0;  // cells that are valid only with this decimal mark
  std::size_t ambiguous_points = 0;    // cells such as 1.234
  std::size_t ambiguous_commas = 0;    // cells such as 1,234

  [[nodiscard]] std::size_t ambiguous() const { return ambiguous_points + ambiguous_commas; }
  [[nodiscard]] std::size_t marked() const { return points + commas + ambiguous(); }
  [[nodiscard]] char ambiguous_mark() const {
    return ambiguous_commas > ambiguous_points ? ',' : '.';
  }
};

struct DecimalMark {
  // How good the evidence is for reading the ambiguous cells with this mark.
  enum class Basis {
    sure,     // none is ambiguous, or the user, training or the other cells decide
    assumed,  // convention, other columns or a rare cell decide, so the user is warned
    unknown,  // there is no evidence, which is an error
  };

  char mark = '.';
  Basis basis = Basis::sure;

  [[nodiscard]] char other() const { return mark == '.' ? ',' : '.'; }
  // The warning about an assumed mark, with its remedy.
  [[nodiscard]] std::string doubt() const;
};

// `known` holds what training recorded about the column, and is empty during training.
DecimalMark choose_decimal(const MarkCounts& counts, const Origin& origin,
                           const ColumnSchema& known);

}  // namespace tabmlp
