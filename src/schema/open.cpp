#include "schema/open.h"

namespace tabmlp {

TableReader open_table(const std::string& path, const Schema& schema, Purpose purpose,
                       const Options& options, const Context& context) {
  Expected expected;
  expected.every_row = purpose == Purpose::predict;
  for (const ColumnSchema& column : schema.columns) {
    expected.names.push_back(column.name);
    if (column.role == Role::target) expected.targets.push_back(column.name);
    if (column.type == ColumnType::date) expected.dates.push_back(column.name);
  }
  return {path, options, context, expected};
}

std::optional<Table> read_validation(const Schema& schema, const Options& options,
                                     const Context& context) {
  if (!options.valid) return std::nullopt;
  return open_table(*options.valid, schema, Purpose::score, options, context).rest();
}

}  // namespace tabmlp
