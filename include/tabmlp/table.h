#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tabmlp/context.h"
#include "tabmlp/options.h"

// Tables of raw cells, which are what training and prediction take. A table is read from a file or
// built from columns in memory.
namespace tabmlp {

class Cells;
struct Origin;

// A named column of cells. Its type, such as numeric or categorical, is decided later, by training
// or by the model. It is immutable and cheap to copy.
class Column {
 public:
  Column(std::string name, std::vector<double> numbers);  // NaN is a missing value.
  // The texts are UTF-8, and are parsed as a file's cells would be. An empty one is a missing
  // value.
  Column(std::string name, const std::vector<std::string>& texts);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t rows() const;
  [[nodiscard]] std::string text(std::size_t row) const;  // the cell as it was spelled

  // The internals, for the library's own use.
  Column(std::string name, Cells cells);
  [[nodiscard]] const Cells& cells() const { return *cells_; }

 private:
  std::string name_;
  std::shared_ptr<const Cells> cells_;
};

// Columns of equal length with distinct names. It is immutable and cheap to copy.
class Table {
 public:
  Table() : Table(std::vector<Column>{}) {}
  // `source` is the name by which messages refer to the table.
  explicit Table(std::vector<Column> columns, std::string source = "the table");

  [[nodiscard]] std::size_t rows() const { return columns_.empty() ? 0 : columns_[0].rows(); }
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] std::vector<std::string> names() const;
  // The column of this name, or else the only one that differs from it just in letter case,
  // spacing or the form of its accents. Null if there is none.
  [[nodiscard]] const Column* find(std::string_view name) const;

  [[nodiscard]] const std::string& source() const;
  // Says where a row came from, for messages: "line 12" of a file, or "row 11" of a table in
  // memory.
  [[nodiscard]] std::string place(std::size_t row) const;

  // The internals, for the library's own use.
  Table(std::vector<Column> columns, std::shared_ptr<const Origin> origin);
  [[nodiscard]] const Origin& origin() const { return *origin_; }

 private:
  struct Index;

  std::vector<Column> columns_;
  std::shared_ptr<const Origin> origin_;
  std::shared_ptr<const Index> index_;
};

// Reads delimited text such as CSV, which may be gzipped. The path "-" is standard input. Of
// `options`, it uses the reading group and `threads`, and also `target`, whose name helps to find
// the header row.
Table read_table(const std::string& path, const Options& options = {}, const Context& context = {});

}  // namespace tabmlp
