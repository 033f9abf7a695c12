#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "features/raw_column.h"

namespace tabmlp {

// A column read as numbers, with one decimal mark and one unit throughout.
class Numbers {
 public:
  // How the mark was chosen for cells such as 1,234 that could have either.
  enum class Basis {
    sure,     // there are no such cells, or the user or the column's other cells settle it
    assumed,  // by custom or by other columns, which is worth a notice
    unknown,  // by nothing, which is an error
  };

  // `known` holds what training froze, if anything.
  Numbers(const RawColumn& raw, const ColumnSchema& known);

  // Finite, or NaN for a gap or for a cell that is no such number.
  [[nodiscard]] double value(Cell cell) const {
    if (cell.is_word()) return of_word_[cell.word()];
    const bool other_mark = (cell.style & Style::kDecimals) != 0 &&
                            ((cell.style & Style::kComma) != 0) != (decimal == ',');
    return other_mark ? with_grouping(cell) : cell.value;
  }
  [[nodiscard]] std::vector<double> values() const;

  // Throws if the basis is unknown.
  void require_decimal() const;
  void freeze(ColumnSchema& column) const;

  char decimal = '.';
  Basis basis = Basis::sure;
  std::size_t ambiguous = 0;      // cells
  std::size_t ambiguous_row = 0;  // the first
  std::string unit;
  std::size_t with_unit = 0;  // cells
  std::size_t bare = 0;       // cells other than 0 that have no unit
  std::size_t figures = 0;    // cells that are numbers under some mark and unit

 private:
  [[nodiscard]] static double with_grouping(Cell cell);
  void choose_decimal(std::size_t points, std::size_t commas, const ColumnSchema& known);
  [[nodiscard]] char ambiguous_mark() const;

  const RawColumn& raw_;
  std::vector<double> of_word_;
};

}  // namespace tabmlp
