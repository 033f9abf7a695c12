#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "table/cells.h"
#include "table/layout.h"
#include "table/scanner.h"

// Parses one block of delimited text into cells. The reader cuts a file into blocks, so that
// several threads can parse it at once.
namespace tabmlp {

// A block holds only whole records. Its line numbers count from the start of the block.
class TextBlock {
 public:
  struct BadRow {
    std::size_t line;
    std::string reason;
    bool is_data;  // false for a note or a row of totals, which needs no prediction
  };
  struct BadByte {
    std::size_t line;
    char byte;
  };

  // Parses the first `size` bytes of `text`, and uses the rest only to look ahead. `grid` points
  // into `text`, which must outlive its use. `is_first` marks the first block of a file.
  void parse(std::string_view text, std::size_t size, const FileLayout& layout, bool is_first);

  [[nodiscard]] std::size_t line_ends() const { return scanner_.line(); }

  Grid grid;
  std::vector<std::size_t> lines;  // the line of each row in `grid`
  std::vector<BadRow> bad_rows;
  std::optional<BadByte> bad_byte;
  std::vector<std::size_t> repeated_headers;  // lines of repeated headers and their titles
  std::vector<std::size_t> empty_rows;        // lines that hold only delimiters

 private:
  [[nodiscard]] bool is_title(const Record& record, const FileLayout& layout) const;
  [[nodiscard]] bool is_totals(const Record& record, const FileLayout& layout) const;
  [[nodiscard]] std::optional<BadRow> check_row(const Record& record, const FileLayout& layout,
                                                bool apart) const;
  void type_sheet_cells(const Record& record, std::string_view text, const FileLayout& layout);

  Scanner scanner_{{}, ','};
};

}  // namespace tabmlp
