#include "schema/schema.h"

#include <algorithm>
#include <unordered_set>

#include "table/cells.h"
#include "table/name_index.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

bool suits_role(const ColumnSchema& column, Task task) {
  switch (column.role) {
    case Role::feature: return column.type != ColumnType::id && column.type != ColumnType::constant;
    case Role::weight: return column.type == ColumnType::numeric;
    case Role::target:
      return column.type ==
             (task == Task::regression ? ColumnType::numeric : ColumnType::categorical);
    default: return true;
  }
}

}  // namespace

std::vector<const ColumnSchema*> Schema::with_role(Role role) const {
  std::vector<const ColumnSchema*> found;
  for (const ColumnSchema& column : columns) {
    if (column.role == role) found.push_back(&column);
  }
  return found;
}

std::vector<std::pair<std::string, const Column*>> Schema::ids_in(const Table& table) const {
  std::vector<std::pair<std::string, const Column*>> ids;
  for (const ColumnSchema* id : with_role(Role::id)) {
    const Column* column = table.find(id->name);
    if (column == nullptr) continue;
    require_readable(table, *column, "convert it, or leave it out");
    ids.emplace_back(id->name, column);
  }
  return ids;
}

const ColumnSchema& Schema::column(const std::string& name) const {
  // Options may name thousands of columns, so the usual case does not build an index.
  const auto exact = std::ranges::find(columns, name, &ColumnSchema::name);
  if (exact != columns.end()) return *exact;
  NameIndex index;
  std::vector<std::string> names;
  for (const ColumnSchema& column : columns) index.add(names.emplace_back(column.name));
  if (const auto found = index.find(name)) return columns[*found];

  if (const std::string closest = closest_word(name, names); !closest.empty()) {
    fail<UsageError>("there is no column {}; did you mean {}?", quote(name), quote(closest));
  }
  constexpr std::size_t kMostListed = 12;
  names.resize(std::min(names.size(), kMostListed));
  fail<UsageError>("there is no column {}; the columns are {}{}", quote(name),
                   join(quote_each(names), ", "), columns.size() > kMostListed ? ", ..." : "");
}

void require_readable(const Table& table, const Column& column, std::string_view remedy) {
  if (column.cells().declared != Declared::unreadable) return;
  fail("{}: column {} holds neither numbers, dates nor text; {}", table.source(),
       quote(column.name()), remedy);
}

void fields(Archive& archive, ColumnSchema& column) {
  archive("name", column.name);
  archive("type", column.type);
  archive("role", column.role);
  archive("unit", column.unit);
  archive("decimal", column.decimal);
  archive("date_order", column.date_order);
  archive("match_case", column.match_case);
  archive("multipliers", column.multipliers);
  archive("grouped", column.grouped);
  archive("time_of_day", column.time_of_day);
  archive("first_year", column.first_year);
  archive("offsets", column.offsets);
  archive("booleans", column.booleans);
  archive("label_type", column.label_type);
  archive("exact_labels", column.exact_labels);
  archive.require(column.first_year >= 0 && column.first_year <= 9999, "years");
  archive.require(std::ranges::is_sorted(column.exact_labels), "labels");
}

void fields(Archive& archive, Schema& schema) {
  archive("columns", schema.columns);
  archive("task", schema.task);
  archive("na_values", schema.na_values);
  archive("date_format", schema.date_format);
  archive("float32_as_decimal", schema.float32_as_decimal);
  archive("exposure", schema.exposure);
  if (!archive.loading()) return;

  std::unordered_set<std::string_view> names;
  for (const ColumnSchema& column : schema.columns) {
    archive.require(names.insert(column.name).second, "column names");
    archive.require(suits_role(column, schema.task), "column types");
    archive.require(column.decimal.empty() || column.decimal == "." || column.decimal == ",",
                    "decimal marks");
  }
  const std::size_t targets = schema.with_role(Role::target).size();
  archive.require(targets == 1 || (targets > 1 && schema.task == Task::regression), "targets");
  archive.require(schema.with_role(Role::weight).size() <= 1, "weight columns");
}

}  // namespace tabmlp
