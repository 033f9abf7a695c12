#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "table/cells.h"
#include "table/layout.h"
#include "table/scanner.h"

namespace tabmlp {

// A stretch of whole records, which one thread parses. Lines count from the block's start.
class TextBlock {
 public:
  struct BadRow {
    std::size_t line;
    std::string reason;
    bool is_data;  // however damaged, and so owed a prediction
  };
  struct BadByte {
    std::size_t line;
    char byte;
  };

  // Parses the first `size` bytes of `text`; the rest is for looking ahead. `text` must outlive
  // the use of `grid`.
  void parse(std::string_view text, std::size_t size, const FileLayout& layout, bool is_first);

  [[nodiscard]] std::size_t line_ends() const { return scanner_.line(); }

  Grid grid;
  std::vector<std::size_t> lines;  // of the good rows
  std::vector<BadRow> bad_rows;
  std::optional<BadByte> bad_byte;
  std::vector<std::size_t> repeated_headers;  // and the titles above them
  std::vector<std::size_t> empty_rows;        // of separators alone

 private:
  [[nodiscard]] bool is_title(const Record& record, const FileLayout& layout) const;
  [[nodiscard]] bool is_totals(const Record& record, const FileLayout& layout) const;
  [[nodiscard]] std::optional<BadRow> check_row(const Record& record, const FileLayout& layout,
                                                bool apart) const;
  void type_sheet_cells(const Record& record, std::string_view text, const FileLayout& layout);

  Scanner scanner_{{}, ','};
};

}  // namespace tabmlp
