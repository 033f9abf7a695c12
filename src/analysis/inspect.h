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

namespace tabmlp {

struct InspectedColumn {
  ColumnSchema schema;
  ColumnStatistics statistics;
  double correlation = kNoValue;  // of a numeric feature with a numeric or two-class target
};

struct Inspection {
  std::size_t rows = 0;
  std::optional<Task> task;  // if a target was named
  std::vector<InspectedColumn> columns;
  std::vector<std::string> warnings;
};

// How training with these options would read the table, and what in it looks wrong.
Inspection inspect(const Table& table, const Options& options, const Context& context = {});
// The same under a schema, all of whose columns the table has.
Inspection inspect(const Table& table, const Schema& schema, int threads, const Context& context);

}  // namespace tabmlp
