#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "tabmlp/context.h"
#include "tabmlp/options.h"

// Decides which rows of a file may be left out, and reports those that were.
namespace tabmlp {

// A "place" here is a line number of a text file, or a row number of any other table.
class SkippedRows {
 public:
  // `unit` is what a place in the file is called: "line" or "row".
  SkippedRows(std::string source, std::string_view unit, const Options& options, bool predicting);

  // Skips a bad row if the options allow that, and otherwise throws. A row that `is_data` is never
  // skipped in prediction, because every row must get a prediction.
  void reject(std::size_t place, const std::string& reason, bool is_data);

  void add_header(std::size_t place) { add(headers_, place); }
  void add_empty(std::size_t place) { add(empty_, place); }
  void add_notes(std::size_t place, std::size_t count, std::string_view first);

  // `last_row` is the place of the last row that was kept.
  void report(const Context& context, std::size_t last_row) const;

 private:
  struct Kind {
    std::size_t count = 0;
    std::size_t first_place = 0;
    std::vector<std::string> examples;
  };

  void add(Kind& kind, std::size_t place, const std::string& reason = "") const;
  [[nodiscard]] std::string describe(const Kind& kind, std::string_view noun) const;

  std::string source_;
  std::string_view unit_;
  bool skip_, predicting_;
  Kind headers_, empty_, not_data_, damaged_;
  std::string notes_;
};

}  // namespace tabmlp
