#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "table/reader.h"

namespace tabmlp {

inline constexpr std::size_t kMostColumns = 100'000;

// How a file's records become a table's rows, as its first lines show.
struct FileLayout {
  // What the first rows hold in one column.
  struct ColumnPattern {
    bool all_have_digits = true;  // every filled cell has a digit
    bool any_has_digits = false;  // some cell has one
    bool has_empty_cells = false;
    bool known_as_dates = false;  // to the model that the rows are for

    // How its cells are worded, for telling notes from them.
    std::size_t most_words = 0;
    bool starts_with_digits = true;
    bool colons = false;
    bool note_signs = false;  // some cell starts as a note might, with # or * and the like

    [[nodiscard]] bool holds_numbers() const { return most_words > 0 && starts_with_digits; }
  };

  char delimiter = ',';
  char decimal_seen = 0;
  bool is_sheet = false;  // so cells without quotes are a workbook's numbers, not typed text
  std::vector<std::string> names;
  std::vector<std::string> header;  // as typed, to know it again; empty if it could pass for data
  std::vector<ColumnPattern> patterns;
  bool has_titles = false;
  bool trailing_separators = false;  // empty fields past the last column are harmless
  std::size_t totals_seen = 0;       // first rows that have a label such as "Total"

  std::size_t offset = 0;  // of the first row of data
  std::size_t line = 1;    // its number
  bool starts_with_units = false;
};

// `text` is the start of the file called `source`, in whole records.
FileLayout find_layout(std::string_view text, const std::string& source, const Options& options,
                       const Expected& expected, const Context& context);

}  // namespace tabmlp
