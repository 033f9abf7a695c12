#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "schema/decimal_mark.h"
#include "schema/raw_column.h"
#include "table/spelling.h"

namespace tabmlp {

// What the cells of a column say about how to read it, summed over the chunks of a file, and how
// they have been read so far.
struct NumberCounts {
  MarkCounts marks;
  char decimal = '.';

  bool multipliers = false;
  std::size_t uncertain_amounts = 0;  // such as 5M

  std::map<std::string, std::size_t> units;  // a 0 needs none, and is not counted as lacking one
  std::string unit;
};

// A column read as numbers, with one decimal mark and one unit throughout.
class Numbers {
 public:
  // Why a cell that is some number is not one of this column's.
  enum class Mismatch { none, mark, unit };

  // `known` holds what training froze, if anything. Once that is so, `counts` are those of the
  // file's earlier chunks, and this one is added to them.
  Numbers(const RawColumn& raw, const ColumnSchema& known, NumberCounts* counts = nullptr);

  // Finite, or NaN for a gap or for a cell that is no such number.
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

  // Throws if the basis of the mark is unknown.
  void require_decimal() const;
  void freeze_decimal(ColumnSchema& column) const;
  void freeze(ColumnSchema& column) const;

  DecimalMark decimal;
  CellCount ambiguous;  // such as 1,234
  std::string unit;
  std::string abbreviated;        // the first amount such as 850K, if any
  std::size_t numeric_cells = 0;  // cells that are numbers under some mark and unit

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
