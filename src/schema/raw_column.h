#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "schema/date_format.h"
#include "table/cells.h"
#include "tabmlp/table.h"

// The view of a column that type inference and the readers of numbers, dates and levels start from.
namespace tabmlp {

// A column that has no type yet, with its missing values recognised and its words tidied. Costly
// work such as parsing can then be done once for each distinct word, instead of for each row.
class RawColumn {
 public:
  RawColumn(const Table& table, const Column& column, const Schema& schema);

  // Every missing value is returned as word 0.
  Cell operator[](std::size_t row) const {
    Cell cell = cells_[row];
    if (binary_floats_ && !cell.is_word()) cell.value = static_cast<float>(cell.value);
    const bool missing = cell.is_word() ? words[cell.word()].empty()
                                        : !missing_numbers_.empty() && is_missing(cell.value);
    return missing ? Cell{} : cell;
  }
  [[nodiscard]] bool is_missing(std::size_t row) const {
    const Cell cell = (*this)[row];
    return cell.is_word() && cell.word() == 0;
  }
  [[nodiscard]] std::size_t rows() const { return cells_.size(); }
  [[nodiscard]] std::size_t filled() const { return rows() - counts[0]; }
  [[nodiscard]] std::string text(Cell cell) const {
    return cell.is_word() ? words[cell.word()] : cells_.text(cell);
  }
  // A cell for a message, as "line 12: 'abc'".
  [[nodiscard]] std::string example(std::size_t row) const;
  // A cell's location, as "data.csv, line 12, column 'age'".
  [[nodiscard]] std::string place(std::size_t row) const;

  const Table& table;
  const Column& column;
  std::vector<std::string> words;
  std::vector<std::size_t> counts;  // the number of rows that hold each word
  std::size_t plain = 0;            // the number of cells that are plain numbers
  DateFormat date_format;

 private:
  [[nodiscard]] bool is_missing(double value) const {
    return std::ranges::find(missing_numbers_, value) != missing_numbers_.end();
  }

  const Cells& cells_;
  std::vector<double> missing_numbers_;
  bool binary_floats_;
};

// The entries of --na-values that are numbers, such as -999.
std::vector<double> missing_numbers(std::span<const std::string> na_values);

// A count of cells of some kind, and the row of the first.
struct CellCount {
  std::size_t count = 0, first_row = 0;

  void add(std::size_t row) {
    if (count++ == 0) first_row = row;
  }
};

// A column's distinct spellings, in order of first appearance.
struct Spellings {
  explicit Spellings(const RawColumn& raw);

  std::vector<Cell> cells;
  std::vector<std::size_t> counts;
  std::vector<std::int32_t> codes;  // each row's index into `cells`, or -1 if it is missing
};

// How many threads are worth starting for this many columns of a table.
int useful_threads(const Table& table, std::size_t columns, int threads);

}  // namespace tabmlp
