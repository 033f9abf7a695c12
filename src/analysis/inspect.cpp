#include "analysis/inspect.h"

#include <array>

#include "base/machine.h"
#include "schema/values.h"
#include "validation/data_warnings.h"
#include "validation/repeated_ids.h"

namespace tabmlp {

Inspection inspect(const Table& table, const Options& options, const Context& context) {
  const Schema schema = infer_schema(table, options, context);
  Inspection inspection = inspect(table, schema, threads_or_default(options.threads), context);
  if (const auto ids = find_repeated_ids(table, schema, options))
    inspection.warnings.push_back(ids->message);
  return inspection;
}

Inspection inspect(const Table& table, const Schema& schema, int threads, const Context& context) {
  Inspection inspection;
  inspection.rows = table.rows();
  const std::vector<Values> targets =
      read_values(table, schema, schema.with_role(Role::target), threads, {});
  std::vector<double> target;
  if (!targets.empty()) {
    inspection.task = schema.task;
    const Values& first = targets.front();
    if (first.codes.empty() || first.keys.size() == 2) target = as_numbers(first);
  }
  const DataChecks checks(schema, targets);
  std::vector<Findings> findings;
  // Columns are converted one at a time, so that a large table is not held in memory twice.
  for (const ColumnSchema& column : schema.columns) {
    context.throw_if_cancelled();
    const auto values = read_values(table, schema, std::array{&column}, threads, context);
    InspectedColumn& inspected =
        inspection.columns.emplace_back(InspectedColumn{column, statistics_of(values.front())});
    if (column.role != Role::feature) continue;
    if (column.type == ColumnType::numeric && !target.empty())
      inspected.correlation = correlation(values.front().numbers, target);
    findings.push_back(checks.check_feature(column, values.front()));
  }
  inspection.warnings = checks.warnings(findings);
  return inspection;
}

}  // namespace tabmlp
