#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "table/reader.h"

// Works out how a file of delimited text is laid out: its delimiter, header, column names and first
// row of data.
namespace tabmlp {

inline constexpr std::size_t kMostColumns = 100'000;

// Everything that is decided from the first lines of a file and then holds for all of it.
struct FileLayout {
  // What the cells of one column look like in the first rows. Notes and rows of totals are
  // recognised by breaking these patterns.
  struct ColumnPattern {
    bool all_have_digits = true;  // apart from cells that are missing
    bool any_has_digits = false;  // in at least one cell
    bool has_empty_cells = false;
    bool known_as_dates = false;  // the model that these rows are for reads them as dates

    // These describe the column's text.
    std::size_t most_words = 0;
    bool starts_with_digits = true;
    bool colons = false;
    bool note_signs = false;  // some cell starts as a note might, with # or * and the like

    [[nodiscard]] bool holds_numbers() const { return most_words > 0 && starts_with_digits; }
  };

  char delimiter = ',';
  char decimal_seen = 0;
  bool is_sheet = false;  // from a workbook, where unquoted cells are real numbers
  std::vector<std::string> names;
  // The header as written, for recognising repeats of it. Empty if it could pass for data.
  std::vector<std::string> header;
  std::vector<ColumnPattern> patterns;
  bool has_titles = false;
  bool trailing_separators = false;  // empty fields past the last column are harmless
  std::size_t totals_seen = 0;       // how many first rows have a label such as "Total"

  std::size_t offset = 0;  // in bytes, of the first row of data
  std::size_t line = 1;    // the line number of that row
  bool starts_with_units = false;
};

// `text` is the start of the file called `source`, in whole records.
FileLayout find_layout(std::string_view text, const std::string& source, const Options& options,
                       const Expected& expected, const Context& context);

}  // namespace tabmlp
