#include "features/values.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "base/strings.h"
#include "base/team.h"
#include "features/dates.h"
#include "features/levels.h"
#include "features/numbers.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

// Reports the filled cells that became gaps.
void note_strays(const RawColumn& raw, const ColumnSchema& column,
                 const std::vector<double>& numbers, ValueNotices& notices) {
  std::size_t strays = 0;
  std::vector<std::string> examples;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    if (!std::isnan(numbers[row]) || (raw[row].is_word() && raw[row].word() == 0)) continue;
    if (++strays <= ValueNotices::kExamples) examples.push_back(raw.example(row));
  }
  if (strays == 0) return;
  const char* kind = column.type == ColumnType::date ? "a date" : "a finite number";
  const char* result = column.role == Role::target   ? ", leaving rows without a target"
                       : column.role == Role::weight ? ", leaving rows without a weight"
                                                     : "";
  notices.add(raw.table.source(), column.name,
              fmt::format("read as missing for not being {}{}", kind, result), strays, examples);
}

std::vector<double> read_numbers(const RawColumn& raw, const ColumnSchema& column,
                                 ValueNotices& notices) {
  const Numbers numbers(raw, column);
  numbers.require_decimal();
  const auto note = [&](std::size_t cells, const std::string& what,
                        const std::vector<std::string>& examples = {}) {
    if (cells > 0) notices.add(raw.table.source(), column.name, what, cells, examples);
  };
  if (numbers.basis == Numbers::Basis::assumed) {
    note(numbers.ambiguous,
         fmt::format("read with '{}' as the decimal mark; if it separates thousands, pass "
                     "--decimal {}",
                     numbers.decimal, numbers.decimal == '.' ? ',' : '.'),
         {raw.example(numbers.ambiguous_row)});
  }
  if (numbers.unit != column.unit) {
    note(numbers.with_unit, fmt::format("in {}, a unit not seen in training", quote(numbers.unit)));
  } else if (numbers.unit == "%") {
    note(numbers.bare, "without the column's percent sign, so 1 is read as 100%");
  }
  return numbers.values();
}

Values read_column(const RawColumn& raw, const ColumnSchema& column, ValueNotices& notices) {
  Values values;
  if (column.type == ColumnType::sparse) {
    const Cells& cells = raw.column.cells();
    values.matrix = cells.matrix;
    if (!values.matrix)
      fail("column {} must be a sparse matrix, as in training", quote(column.name));
    for (std::size_t row = 0; row < cells.size(); ++row) values.numbers.push_back(cells[row].value);
  } else if (column.type == ColumnType::numeric) {
    values.numbers = read_numbers(raw, column, notices);
  } else if (column.type == ColumnType::date) {
    Dates dates(raw, column.date_order);
    dates.require_order();
    values.numbers = std::move(dates.seconds);
  } else {
    return read_levels(raw, column);
  }
  note_strays(raw, column, values.numbers, notices);
  return values;
}

std::vector<const Column*> find_columns(const Table& table, const Schema& schema,
                                        std::span<const ColumnSchema* const> columns) {
  constexpr std::size_t kMostNamed = 5;
  std::vector<const Column*> found;
  std::vector<std::string> absent;
  for (const ColumnSchema* column : columns) {
    const Column* match = table.find(column->name);
    // Where training had both x and X, the one cannot stand in for the other.
    if (match != nullptr && match->name() != column->name &&
        std::ranges::count(schema.columns, match->name(), &ColumnSchema::name) > 0) {
      match = nullptr;
    }
    found.push_back(match);
    if (match == nullptr) absent.push_back(column->name);
  }
  if (absent.empty()) return found;

  std::vector<std::string> unknown = table.names();
  for (const ColumnSchema& column : schema.columns) std::erase(unknown, column.name);
  const std::string closest = closest_word(absent[0], unknown);
  const std::size_t count = absent.size();
  absent.resize(std::min(count, kMostNamed));
  std::ranges::transform(absent, absent.begin(), quote);
  fail("{} lacks the column{} {}{}, which the model needs; {}", table.source(),
       count == 1 ? "" : "s", join(absent, ", "),
       count > kMostNamed ? fmt::format(" and {} more", count - kMostNamed) : "",
       closest.empty() ? "add what is missing, or check the header"
                       : fmt::format("is {} meant for {}?", quote(closest), absent[0]));
}

}  // namespace

void ValueNotices::add(const std::string& source, const std::string& column,
                       const std::string& what, std::size_t cells,
                       std::span<const std::string> examples) {
  auto entry = std::ranges::find_if(entries_, [&](const Entry& known) {
    return known.column == column && known.what == what && known.source == source;
  });
  if (entry == entries_.end()) entry = entries_.insert(entry, {source, column, what});
  entry->cells += cells;
  for (const std::string& example : examples) {
    if (entry->examples.size() < kExamples) entry->examples.push_back(example);
  }
}

void ValueNotices::add(const ValueNotices& other) {
  for (const Entry& entry : other.entries_) {
    add(entry.source, entry.column, entry.what, entry.cells, entry.examples);
  }
}

void ValueNotices::report(const Context& context) const {
  for (const Entry& entry : entries_) {
    const std::string examples = fmt::format(" ({}{})", join(entry.examples, ", "),
                                             entry.cells > entry.examples.size() ? ", ..." : "");
    context.notice(fmt::format("{}, column {}: {}{} {}", entry.source, quote(entry.column),
                               counted(entry.cells, "cell"), entry.examples.empty() ? "" : examples,
                               entry.what));
  }
}

std::vector<Values> read_values(const Table& table, const Schema& schema,
                                std::span<const ColumnSchema* const> columns, int threads,
                                ValueNotices& notices) {
  const std::vector<const Column*> found = find_columns(table, schema, columns);
  std::vector<Values> values(columns.size());
  std::vector<ValueNotices> by_column(columns.size());
  Team(useful_threads(table, columns.size(), threads))
      .run(columns.size(), [&](std::size_t i, int /*thread*/) {
        values[i] = read_column(RawColumn(table, *found[i], schema), *columns[i], by_column[i]);
      });
  for (const ValueNotices& some : by_column) notices.add(some);
  return values;
}

std::vector<Values> read_values(const Table& table, const Schema& schema,
                                std::span<const ColumnSchema* const> columns, int threads,
                                const Context& context) {
  context.throw_if_cancelled();
  ValueNotices notices;
  std::vector<Values> values = read_values(table, schema, columns, threads, notices);
  notices.report(context);
  return values;
}

}  // namespace tabmlp
