#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analysis/statistics.h"
#include "schema/schema.h"
#include "tabmlp/context.h"
#include "tabmlp/options.h"
#include "tabmlp/table.h"

// Summarises a table before any training: each column's type, role and statistics, and warnings
// about the data. The `inspect` command and reports show the result.
namespace tabmlp {

struct InspectedColumn {
  ColumnSchema schema;
  ColumnStatistics statistics;
  // Pearson's r with the first target. It is NaN unless the column is a numeric feature and the
  // target is numeric or has two classes.
  double correlation = kNoValue;
};

struct Inspection {
  std::size_t rows = 0;
  std::optional<Task> task;  // It is set only if the table has a target.
  std::vector<InspectedColumn> columns;
  std::vector<std::string> warnings;
};

// Reports how training with these options would read the table, and what in it looks wrong.
Inspection inspect(const Table& table, const Options& options, const Context& context = {});
// The same for a schema that is already known, but without the check for repeated ids. The table
// must have every column of the schema.
Inspection inspect(const Table& table, const Schema& schema, int threads, const Context& context);

}  // namespace tabmlp
