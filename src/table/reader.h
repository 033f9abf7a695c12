#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tabmlp/context.h"
#include "tabmlp/options.h"
#include "tabmlp/table.h"

// Reads a file into a Table, whole or in chunks of rows.
namespace tabmlp {

// What a trained model expects of a file. It helps to find the delimiter and the header.
struct Expected {
  std::vector<std::string> names;    // in the training table's order
  std::vector<std::string> targets;  // the names that the file may lack
  bool every_row = false;            // no row of data may be skipped, whatever the options say
  std::vector<std::string> dates{};  // the names of columns of dates
};

// Reads delimited text a few megabytes at a time. The constructor decides the file's layout.
class TableReader {
 public:
  TableReader(const std::string& path, const Options& options, const Context& context,
              const Expected& expected = {});
  TableReader(TableReader&&) noexcept;
  TableReader& operator=(TableReader&&) noexcept;
  ~TableReader();

  // The next rows, or nothing after the last. The first call gives a table even if it has no rows.
  std::optional<Table> next();
  // All the rows that are left.
  Table rest();

 private:
  class State;
  std::unique_ptr<State> state_;  // null if the context read the file
  std::optional<Table> whole_;    // the table that the context read, as a single chunk
};

}  // namespace tabmlp
