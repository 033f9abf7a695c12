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

enum class Task { regression, classification };
TABMLP_ENUM_NAMES(Task, {regression, "regression"}, {classification, "classification"})

// What a column holds. A sparse one is a whole matrix, which only a program can hand over.
enum class ColumnType { numeric, categorical, date, text, id, constant, sparse };
TABMLP_ENUM_NAMES(ColumnType, {numeric, "numeric"}, {categorical, "categorical"}, {date, "date"},
                  {text, "text"}, {id, "id"}, {constant, "constant"}, {sparse, "sparse"})

// What a column is for. Id and constant columns cannot be features.
enum class Role { feature, target, weight, id, unused };
TABMLP_ENUM_NAMES(Role, {feature, "feature"}, {target, "target"}, {weight, "weight"}, {id, "id"},
                  {unused, "unused"})

// What a date such as 01/02/2024 starts with.
enum class DateOrder { unknown, day_first, month_first };
TABMLP_ENUM_NAMES(DateOrder, {unknown, "unknown"}, {day_first, "day_first"},
                  {month_first, "month_first"})

// Whether a column's times had an offset from UTC, such as -07:00 or Z.
enum class Offsets { unknown, absent, present };
TABMLP_ENUM_NAMES(Offsets, {unknown, "unknown"}, {absent, "absent"}, {present, "present"})

// How a column spelled truth values. Unless they are distinct, true is 1 and false is 0.
enum class Booleans { distinct, words, digits };
TABMLP_ENUM_NAMES(Booleans, {distinct, "distinct"}, {words, "words"}, {digits, "digits"})

// The type of a target's classes. A file of text does not say.
enum class LabelType { unknown, string, integer, real, boolean };
TABMLP_ENUM_NAMES(LabelType, {unknown, "unknown"}, {string, "string"}, {integer, "integer"},
                  {real, "real"}, {boolean, "boolean"})

// The earliest year that two digits mean in POSIX.
inline constexpr int kPosixFirstYear = 1969;

struct ColumnSchema {
  std::string name;
  ColumnType type = ColumnType::numeric;  // a target's is numeric or categorical, by the task
  Role role = Role::feature;

  // What training learned of the column's spelling, for files too short to show it again.
  std::string unit{};        // such as "$", "%" or "kg"
  bool multipliers = false;  // it had amounts such as 850K, so that 5M is five million
  std::string decimal{};     // the mark, if reading 1.234 or 1,234 took more than the usual rule
  bool grouped = true;       // if there is a mark: the other one separated thousands
  bool time_of_day = false;  // its numbers are seconds after midnight, written as 08:30
  DateOrder date_order = DateOrder::unknown;
  int first_year = kPosixFirstYear;  // of the hundred that two digits can mean
  Offsets offsets = Offsets::unknown;
  Booleans booleans = Booleans::distinct;
  bool match_case = false;  // levels that differ in letter case are different
  // Sorted spellings that are classes of their own, as 250.10 may be beside 250.1.
  std::vector<std::string> exact_labels{};
  LabelType label_type = LabelType::unknown;
};

// How a table is read: inferred once from the training table, then frozen in the model.
struct Schema {
  std::vector<ColumnSchema> columns;  // in the training table's order
  Task task = Task::regression;
  std::vector<std::string> na_values{};
  std::string date_format{};
  // Models of format version 1 learned a float32's binary value, and not its shortest decimal.
  bool float32_as_decimal = false;

  [[nodiscard]] std::vector<const ColumnSchema*> with_role(Role role) const;
  // Those id columns that a table has, under the schema's names.
  [[nodiscard]] std::vector<std::pair<std::string, const Column*>> ids_in(const Table& table) const;
  // The column that a user's `name` means, or an error with a suggestion.
  [[nodiscard]] const ColumnSchema& column(const std::string& name) const;
};

// Decides each column's type and role and the task, from `options` where they say.
// What it decided, and how to override that, goes to the context as notices, and what it had to
// guess as warnings.
Schema infer_schema(const Table& table, const Options& options, const Context& context);

// Throws if the column is of a type that has no cells, such as a list.
void require_readable(const Table& table, const Column& column, std::string_view remedy);

void fields(Archive& archive, Schema& schema);

}  // namespace tabmlp
