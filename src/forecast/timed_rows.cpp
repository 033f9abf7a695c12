#include "forecast/timed_rows.h"

#include <algorithm>
#include <cmath>

#include "schema/dates.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

std::vector<Values> read_columns(const Table& table, const Schema& schema,
                                 HistoryFormat::Columns columns, int threads,
                                 const Context& context) {
  std::vector<const ColumnSchema*> pointers;
  for (const ColumnSchema& column : columns) pointers.push_back(&column);
  return read_values(table, schema, pointers, threads, context);
}

// Series are told apart more strictly than categories. Codes such as 007 and 7 or 1.1 and 1.10
// differ, and NA is a name. Whole numbers are padded, so that they sort by value.
std::string series_key(std::string_view cell, const ColumnSchema& column) {
  std::string key = column.match_case ? tidy(cell) : fold(cell);
  const std::string_view whole =
      std::string_view(key).substr(0, key.size() - (key.ends_with(".0") ? 2 : 0));
  return !whole.empty() && std::ranges::all_of(whole, is_digit) ? fmt::format("{:>20}", whole)
                                                                : key;
}

Values read_series(const Table& table, const Schema& schema, const ColumnSchema& column) {
  // This gives the usual error if the column is absent.
  if (table.find(column.name) == nullptr) return read_silently(table, schema, column);
  const Column& source = *table.find(column.name);
  const Spellings spellings(RawColumn(table, source, schema));
  Values values;
  std::map<std::string, std::int32_t> codes;
  std::vector<std::int32_t> by_spelling(spellings.cells.size(), -1);
  for (std::size_t row = 0; row < source.rows(); ++row) {
    const std::int32_t spelling = spellings.codes[row];
    std::int32_t code = spelling < 0 ? -1 : by_spelling[spelling];
    if (code < 0) {
      const auto [entry, is_new] =
          codes.emplace(series_key(source.text(row), column), codes.size());
      if (is_new) values.keys.push_back(entry->first);
      code = entry->second;
    }
    if (spelling >= 0) by_spelling[spelling] = code;
    values.codes.push_back(code);
  }
  return values;
}

}  // namespace

TimedRows::TimedRows(const Table& table, const HistoryFormat& format, HistoryFormat::Columns series,
                     int threads, const Context& context)
    : times(std::move(
          read_columns(table, format.schema, {&format.time(), 1}, 1, context)[0].numbers)),
      known(read_columns(table, format.schema, format.known(), threads, context)) {
  const Column& time_column = *table.find(format.time().name);
  if (format.time().offsets == Offsets::present && format.local_clock)
    utc_offsets = Dates(RawColumn(table, time_column, format.schema), format.time()).offsets;

  std::vector<Values> levels;
  for (const ColumnSchema& column : series)
    levels.push_back(read_series(table, format.schema, column));
  std::map<std::vector<std::int32_t>, Rows> by_codes;
  std::vector<std::int32_t> codes(series.size());
  CellCount timeless;
  for (std::uint32_t row = 0; row < times.size(); ++row) {
    for (std::size_t j = 0; j < codes.size(); ++j) codes[j] = levels[j].codes[row];
    // Larger numbers would overflow as periods.
    std::abs(times[row]) < 4e18 ? by_codes[codes].push_back(row) : timeless.add(row);
  }
  if (timeless.count > 0) {
    context.warn(
        fmt::format("{}: left out {} without a time in column {}, the first on {}; fill them in",
                    table.source(), counted(timeless.count, "row"), quote(format.time().name),
                    table.place(timeless.first_row)));
  }
  for (auto& [own_codes, rows] : by_codes) {
    SeriesKey key;
    for (std::size_t j = 0; j < codes.size(); ++j) key.push_back(levels[j].keys[own_codes[j]]);
    by_series[key] = std::move(rows);
  }

  for (std::size_t row = 0; row < utc_offsets.size(); ++row) times[row] += utc_offsets[row];
  for (auto& [key, rows] : by_series)
    std::ranges::stable_sort(rows, {}, [&](std::uint32_t row) { return times[row]; });
}

std::vector<double> known_numbers(const Values& known, std::vector<std::string>& levels) {
  if (known.codes.empty()) return known.numbers;
  std::map<std::string, std::size_t> places;
  for (const std::string& level : levels) places.emplace(level, places.size());
  std::vector<double> by_code = {kNoValue};
  for (const std::string& key : known.keys) {
    const auto [entry, is_new] = places.emplace(key, places.size());
    if (is_new) levels.push_back(key);
    by_code.push_back(static_cast<double>(entry->second));
  }
  std::vector<double> numbers;
  numbers.reserve(known.codes.size());
  for (const std::int32_t code : known.codes) numbers.push_back(by_code[code + 1]);
  return numbers;
}

}  // namespace tabmlp
