#pragma once

#include <cstddef>
#include <string>
#include <vector>

// Records where a table came from, for error messages and for reading its cells.
namespace tabmlp {

// Besides the source and line numbers, this holds what the file and the reading options say about
// how cells are written.
struct Origin {
  // Line numbers are run-length encoded, because most rows directly follow the row before.
  struct Run {
    std::size_t row, line;  // the rows from this one on lie on successive lines
  };

  std::string source;
  std::vector<Run> runs{};  // empty for a table made in memory

  char delimiter = ',';
  char decimal = 0;       // the mark that --decimal gave, or 0
  char decimal_seen = 0;  // the mark that the first rows of the file show, or 0
  std::string date_format{};
  std::vector<std::string> na_values{};

  void add_row(std::size_t row, std::size_t line) {
    if (runs.empty() || line - runs.back().line != row - runs.back().row) {
      runs.push_back({row, line});
    }
  }
};

}  // namespace tabmlp
