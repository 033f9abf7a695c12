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

// A series may well be named NA or None, so what would be a missing value is a level here.
void name_missing_levels(Values& values, const Column& column) {
  std::map<std::string, std::int32_t> codes;
  for (std::size_t row = 0; row < values.codes.size(); ++row) {
    if (values.codes[row] >= 0) continue;
    const auto [entry, is_new] = codes.emplace(fold(column.text(row)), values.keys.size());
    if (is_new) values.keys.push_back(entry->first);
    values.codes[row] = entry->second;
  }
}

}  // namespace

TimedRows::TimedRows(const Table& table, const HistoryFormat& format, HistoryFormat::Columns series,
                     int threads, const Context& context)
    : times(std::move(
          read_columns(table, format.schema, {&format.time(), 1}, 1, context)[0].numbers)),
      known(read_columns(table, format.schema, format.known(), threads, context)) {
  const Column& time_column = *table.find(format.time().name);
  if (format.time().offsets == Offsets::present)
    utc_offsets = Dates(RawColumn(table, time_column, format.schema), format.time()).offsets;

  std::vector<Values> levels = read_columns(table, format.schema, series, threads, context);
  for (std::size_t j = 0; j < series.size(); ++j)
    name_missing_levels(levels[j], *table.find(series[j].name));
  std::map<std::vector<std::int32_t>, Rows> by_codes;
  std::vector<std::int32_t> codes(series.size());
  CellCount timeless;
  for (std::uint32_t row = 0; row < times.size(); ++row) {
    for (std::size_t j = 0; j < codes.size(); ++j) codes[j] = levels[j].codes[row];
    // A double cannot tell larger numbers of periods apart.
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
