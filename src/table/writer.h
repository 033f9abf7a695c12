#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/files.h"
#include "base/formats.h"
#include "table/cells.h"
#include "tabmlp/context.h"

// Writes output tables, such as predictions, in the format that the file name's extension selects.
namespace tabmlp {

// Takes a table cell by cell. A name with no known extension gives RFC 4180 CSV. The file appears
// only on commit(), and Parquet and Arrow are held in memory until then.
class TableWriter {
 public:
  TableWriter(const std::string& path, const Context& context);  // "-" is standard output

  // Add every column first, and then call end_row(). In a format with types, a column that is
  // declared as strings stays text even if all its cells are whole numbers.
  void add_column(const std::string& name, Declared declared = Declared::nothing);
  void add_column_like(const std::string& name, const Cells& source);

  // In delimited text, a cell that a spreadsheet would run as a formula gets a leading apostrophe.
  void text(std::string_view cell);
  // Writes the shortest text that reads back as the same number. NaN is a missing value.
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

  std::string pending_;        // delimited text that is not yet written
  std::size_t row_start_ = 0;  // the offset of the current row in pending_

  std::vector<std::string> names_;  // these two are for Parquet and Arrow
  std::vector<Cells> cells_;
};

}  // namespace tabmlp
