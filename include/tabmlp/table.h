#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tabmlp/context.h"
#include "tabmlp/options.h"

namespace tabmlp {

class Cells;
struct Origin;

// Named cells that have no type yet. Immutable and cheap to copy.
class Column {
 public:
  Column(std::string name, std::vector<double> numbers);  // NaN is a gap
  // UTF-8, typed as if read from a file; an empty string is a gap.
  Column(std::string name, const std::vector<std::string>& texts);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::size_t rows() const;
  [[nodiscard]] std::string text(std::size_t row) const;  // as it was typed

  // The internals, for the library's own use.
  Column(std::string name, Cells cells);
  [[nodiscard]] const Cells& cells() const { return *cells_; }

 private:
  std::string name_;
  std::shared_ptr<const Cells> cells_;
};

// Columns of one length with distinct names. Immutable and cheap to copy.
class Table {
 public:
  Table() : Table(std::vector<Column>{}) {}
  // `source` is what messages call the table.
  explicit Table(std::vector<Column> columns, std::string source = "the table");

  [[nodiscard]] std::size_t rows() const { return columns_.empty() ? 0 : columns_[0].rows(); }
  [[nodiscard]] const std::vector<Column>& columns() const { return columns_; }
  [[nodiscard]] std::vector<std::string> names() const;
  // The column of this name, or else the only one that differs from it just in letter case,
  // spacing or the form of its accents. Null if there is none.
  [[nodiscard]] const Column* find(std::string_view name) const;

  [[nodiscard]] const std::string& source() const;
  // "line 12" of a file, or "row 11" of a table made in memory.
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

// Reads delimited text, plain or gzipped; "-" is standard input. Uses the options of the reading
// group and `threads`, and takes `target` as a sign of where the header is.
Table read_table(const std::string& path, const Options& options = {}, const Context& context = {});

}  // namespace tabmlp
