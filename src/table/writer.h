#pragma once

#include <string>
#include <string_view>

#include "base/files.h"

namespace tabmlp {

// Writes RFC 4180 CSV, cell by cell. The file appears on commit(), or else not at all.
class CsvWriter {
 public:
  explicit CsvWriter(const std::string& path) : file_(path) {}  // "-" is standard output

  // A cell that a spreadsheet would run as a formula gets a leading apostrophe.
  void text(std::string_view cell);
  // The shortest spelling that reads back equal; NaN is an empty cell.
  void number(double value);
  void number(float value);
  void end_row();
  void commit();

 private:
  void start_cell();

  OutputFile file_;
  std::string pending_;
  std::size_t row_start_ = 0;  // in pending_
  bool in_row_ = false;
};

}  // namespace tabmlp
