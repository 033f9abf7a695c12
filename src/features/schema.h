#pragma once

#include <string>
#include <utility>
#include <vector>

#include "base/archive.h"
#include "base/named.h"
#include "tabmlp/context.h"
#include "tabmlp/options.h"
#include "tabmlp/table.h"

namespace tabmlp {

TABMLP_NAMED_ENUM(Task, regression, classification)

// What a column holds. A sparse one is a whole matrix, which only a program can hand over.
TABMLP_NAMED_ENUM(ColumnType, numeric, categorical, date, text, id, constant, sparse)

// What a column is for. Id and constant columns cannot be features.
TABMLP_NAMED_ENUM(Role, feature, target, weight, id, unused)

// What a date such as 01/02/2024 starts with.
TABMLP_NAMED_ENUM(DateOrder, unknown, day_first, month_first)

struct ColumnSchema {
  std::string name;
  ColumnType type = ColumnType::numeric;  // a target's is numeric or categorical, by the task
  Role role = Role::feature;

  // What training learned of the column's spelling, for files too short to show it again.
  std::string unit{};     // such as "$", "%" or "kg"
  std::string decimal{};  // the mark, if reading 1.234 or 1,234 took more than the usual rule
  DateOrder date_order = DateOrder::unknown;
  bool match_case = false;  // levels that differ in letter case are different
};

// How a table is read: inferred once from the training table, then frozen in the model.
struct Schema {
  std::vector<ColumnSchema> columns;  // in the training table's order
  Task task = Task::regression;
  std::vector<std::string> na_values{};
  std::string date_format{};

  [[nodiscard]] std::vector<const ColumnSchema*> with_role(Role role) const;
  // Those id columns that a table has, under the schema's names.
  [[nodiscard]] std::vector<std::pair<std::string, const Column*>> ids_in(const Table& table) const;
  // The column that a user's `name` means, or an error with a suggestion.
  [[nodiscard]] const ColumnSchema& column(const std::string& name) const;
};

// Decides each column's type and role and the task, from `options` where they say.
// What it decided, and how to override that, goes to the context as notices.
Schema infer_schema(const Table& table, const Options& options, const Context& context);

void fields(Archive& archive, Schema& schema);

}  // namespace tabmlp
