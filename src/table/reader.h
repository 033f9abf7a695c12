#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tabmlp/context.h"
#include "tabmlp/options.h"
#include "tabmlp/table.h"

namespace tabmlp {

// What is known of a file before it is opened, from the table that a model was trained on.
struct Expected {
  std::vector<std::string> names;    // in the training table's order
  std::vector<std::string> targets;  // those of them that the file may lack
  bool every_row = false;            // no row of data may be skipped, whatever the options say
  std::vector<std::string> dates{};  // the names of columns of dates
};

// Reads delimited text a few megabytes at a time. The file's layout is settled on opening.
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
  std::optional<Table> whole_;    // which is then a single chunk
};

}  // namespace tabmlp
