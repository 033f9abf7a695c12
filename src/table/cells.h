#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

// The compact storage of a column before it has a type. A cell is either a plain number, stored as
// a double, or a "word", which is any other text and is stored once for each distinct spelling.
namespace tabmlp {

// A pool of distinct strings, numbered in order of arrival. Number 0 is the empty string.
class Words {
 public:
  std::uint32_t add(std::string_view word);

  [[nodiscard]] std::size_t size() const { return starts_.size() - 1; }
  [[nodiscard]] std::size_t bytes() const { return text_.size() + (16 * size()); }
  std::string_view operator[](std::size_t index) const {
    return {text_.data() + starts_[index], starts_[index + 1] - starts_[index]};
  }

 private:
  std::uint32_t& slot_of(std::string_view word);

  std::string text_;
  std::vector<std::size_t> starts_{0, 0};
  std::vector<std::uint32_t> slots_;  // a hash table of word numbers, where 0 marks a free slot
};

// One byte that records how a number was written. With the value, it gives back the exact text.
struct Style {
  static constexpr std::uint8_t kDecimals = 31;  // masks the count of digits after the mark
  static constexpr std::uint8_t kComma = 32;     // the mark is a comma
  static constexpr std::uint8_t kExponent = 64;  // as printf's %e
  static constexpr std::uint8_t kBinary = 128;   // a double from the caller's memory
  static constexpr std::uint8_t kWord = 255;     // not a number; the value is an index into Words
};

struct Cell {
  double value = 0;
  std::uint8_t style = Style::kWord;

  [[nodiscard]] bool is_word() const { return style == Style::kWord; }
  [[nodiscard]] std::uint32_t word() const { return static_cast<std::uint32_t>(value); }
};

// Parses a plain number, which is one such as -1.50, 1,5 or 2.5e-07 whose value and style give back
// exactly the same text. Anything else, such as 007, +1 or most 19-digit ids, gives the empty word.
Cell plain_number(std::string_view text);

// The cells of one block in row-major order, as a thread parses them. They are copied into columns
// afterwards.
struct Grid {
  // Takes `width` fields, whose text must outlive the grid.
  void add_row(const std::string_view* fields);

  std::size_t width = 0, rows = 0;
  std::vector<double> values;  // [row][column]; for a word, its index in `words`
  std::vector<std::uint8_t> styles;
  std::vector<std::string_view> words;
};

// What a column's source says about the meaning of its cells. A text file says nothing.
enum class Declared : std::uint8_t {
  nothing,
  strings,  // typed as strings, so digits are codes and not quantities
  categories,
  feature,     // an array's column, which has no name and is never an id or a date
  labels,      // class labels, none of which is missing or a misspelling
  unreadable,  // of a type such as a list, so all its cells are missing
  index,       // the index of a pandas frame, which names its rows
};

// The type that a column had in its source, where the cells no longer show it.
enum class Stored : std::uint8_t {
  other,  // as in a file of text
  string,
  integer,
  float32,  // each cell holds the shortest decimal that rounds to its float, as in a CSV file
  float64,
  boolean,
  time_of_day,      // in seconds
  zoned_timestamp,  // in UTC
};

// A matrix in the CSR format, as in SciPy: row r has the entries from starts[r] to starts[r + 1].
struct SparseMatrix {
  std::size_t width = 0;
  std::vector<std::size_t> starts{0};
  std::vector<std::uint32_t> indices;
  std::vector<float> values;
};

// A column's cells, at nine bytes each and one copy of each distinct word.
class Cells {
 public:
  Cells() = default;
  explicit Cells(std::vector<double> numbers);

  void reserve(std::size_t rows);
  void push(Cell number) {
    values_.push_back(number.value);
    styles_.push_back(number.style);
  }
  void push_word(std::string_view word) { push({static_cast<double>(words_.add(word))}); }
  void push_text(std::string_view text);  // as a plain number if it is one, and else as a word
  void append(const Grid& grid, std::size_t column);
  void pop();

  [[nodiscard]] std::size_t size() const { return values_.size(); }
  [[nodiscard]] std::size_t bytes() const { return (9 * size()) + words_.bytes(); }
  [[nodiscard]] const Words& words() const { return words_; }
  Cell operator[](std::size_t row) const { return {values_[row], styles_[row]}; }
  [[nodiscard]] std::string text(Cell cell) const;

  Declared declared = Declared::nothing;
  Stored stored = Stored::other;
  // For pandas' periods, whose cells are dates: pandas' own number for each row's period, or NaN.
  // It ends at the last row that has a period.
  std::vector<double> period_ordinals;
  // If this is set, each cell holds the number of one of its rows.
  std::shared_ptr<const SparseMatrix> matrix;

 private:
  std::vector<double> values_;
  std::vector<std::uint8_t> styles_;
  Words words_;
};

}  // namespace tabmlp
