#pragma once

#include <cstddef>
#include <string>
#include <vector>

namespace tabmlp {

// Where a table came from, and what its file and the reading options say about its cells.
struct Origin {
  struct Run {
    std::size_t row, line;  // the rows from this one on lie on successive lines
  };

  std::string source;
  std::vector<Run> runs{};  // empty for a table made in memory

  char delimiter = ',';
  char decimal = 0;       // as the user gave it
  char decimal_seen = 0;  // in the first rows of any column
  std::string date_format{};
  std::vector<std::string> na_values{};

  void add_row(std::size_t row, std::size_t line) {
    if (runs.empty() || line - runs.back().line != row - runs.back().row) {
      runs.push_back({row, line});
    }
  }
};

}  // namespace tabmlp
