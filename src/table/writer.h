#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "base/formats.h"
#include "table/cells.h"
#include "tabmlp/context.h"

namespace tabmlp {

// Writes a table cell by cell, in the format that its name promises and else as RFC 4180 CSV. The
// file appears on commit(), or else not at all. Parquet and Arrow are held in memory until then.
class TableWriter {
 public:
  TableWriter(const std::string& path, const Context& context);  // "-" is standard output

  // Each column is added once, and end_row() follows the last. Where a format has types, a column
  // declared as strings stays text even if all its cells are whole numbers.
  void add_column(const std::string& name, Declared declared = Declared::nothing);
  void add_column_like(const std::string& name, const Cells& source);

  // In delimited text, a cell that a spreadsheet would run as a formula gets a leading apostrophe.
  void text(std::string_view cell);
  // The shortest spelling that reads back equal; NaN is a missing value.
  void number(double value);
  void number(float value);
  void end_row();
  void commit();

 private:
  void start_cell();

  OutputFile file_;
  Context context_;
  Format format_;
  bool columnar_, on_terminal_;
  std::size_t column_ = 0;  // of the next cell

  std::string pending_;        // delimited text
  std::size_t row_start_ = 0;  // in pending_

  std::vector<std::string> names_;  // the columnar formats
  std::vector<Cells> cells_;
};

}  // namespace tabmlp
