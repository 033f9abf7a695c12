#include "features/open.h"

namespace tabmlp {

TableReader open_table(const std::string& path, const Schema& schema, Purpose purpose,
                       const Options& options, const Context& context) {
  Expected expected;
  expected.every_row = purpose == Purpose::predict;
  for (const ColumnSchema& column : schema.columns) {
    expected.names.push_back(column.name);
    if (column.role == Role::target) expected.targets.push_back(column.name);
  }
  return {path, options, context, expected};
}

}  // namespace tabmlp
