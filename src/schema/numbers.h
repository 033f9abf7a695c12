#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "schema/decimal_mark.h"
#include "schema/raw_column.h"
#include "table/spelling.h"

// Reads a whole column as numbers, which may have a decimal comma, separators of thousands, a unit
// or a multiplier such as K.
namespace tabmlp {

// The evidence on how to read a column, summed over the chunks of a file so far, and the choices
// that were made from it.
struct NumberCounts {
  MarkCounts marks;
  char decimal = '.';

  bool multipliers = false;
  std::size_t uncertain_amounts = 0;  // cells such as 5M, whose letter may be a unit

  // The number of cells with each unit. "" counts those without one, except zeros, which need none.
  std::map<std::string, std::size_t> units;
  std::string unit;
};

// A column read as numbers, with one decimal mark and one unit throughout.
class Numbers {
 public:
  // Why a cell that holds a number is read as missing: it has another decimal mark or another unit.
  enum class Mismatch { none, mark, unit };

  // During inference, `known` is still empty and `counts` is null. Afterwards, `known` holds what
  // training recorded, and `counts` has the file's earlier chunks, to which this one is added.
  Numbers(const RawColumn& raw, const ColumnSchema& known, NumberCounts* counts = nullptr);

  // A finite number, or NaN if the cell is missing or cannot be read in this column.
  [[nodiscard]] double value(Cell cell) const {
    if (cell.is_word()) return of_word_[cell.word()];
    const bool other_mark = (cell.style & Style::kDecimals) != 0 &&
                            ((cell.style & Style::kComma) != 0) != (decimal.mark == ',');
    return other_mark ? with_grouping(cell) : cell.value;
  }
  [[nodiscard]] std::vector<double> values() const;
  [[nodiscard]] Mismatch mismatch(Cell cell) const;
  [[nodiscard]] bool has_unit(Cell cell) const;
  [[nodiscard]] bool has_units() const;

  // Throws if the decimal mark matters and there is no evidence for either one.
  void require_decimal() const;
  void freeze_decimal(ColumnSchema& column) const;
  void freeze(ColumnSchema& column) const;

  DecimalMark decimal;
  CellCount ambiguous;  // cells such as 1,234
  std::string unit;
  std::string abbreviated;        // the first amount such as 850K, if any
  std::size_t numeric_cells = 0;  // cells that are numbers under any mark and unit

 private:
  [[nodiscard]] static double with_grouping(Cell cell);
  void apply_multipliers(const ColumnSchema& known, NumberCounts& counts);
  void choose_unit(const ColumnSchema& known, NumberCounts& counts, bool trained);

  const RawColumn& raw_;
  std::vector<std::optional<Quantity>> quantities_;  // of each word
  std::vector<double> of_word_;
  MarkCounts marks_;
};

// The decimal mark of a categorical column. Adds the chunk to `counts`.
char decimal_of_levels(const RawColumn& raw, const ColumnSchema& known, NumberCounts& counts);

}  // namespace tabmlp
