#include "forecast/history_format.h"

#include <algorithm>
#include <array>

#include "schema/raw_column.h"
#include "table/origin.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

// The work for each period grows with the square of their number.
constexpr std::ptrdiff_t kMostKnown = 100;

// The history's names for the time, the target and the series. A name that it lacks is an error.
std::vector<std::string> named_columns(const Table& history, const Options& options) {
  Schema all;
  for (const std::string& name : history.names()) all.columns.push_back({.name = name});
  std::vector<std::string> names = {options.time.value(), options.target.at(0)};
  names.insert(names.end(), options.series.begin(), options.series.end());
  for (auto name = names.begin(); name != names.end(); ++name) {
    *name = all.column(*name).name;
    if (std::find(names.begin(), name, *name) != name)
      fail<UsageError>("column {} is named twice by --time, --target and --series", quote(*name));
  }
  return names;
}

// Elsewhere these are numbers or codes, but times that all fit one of them are dates. As numbers,
// 202312 and 202401 would have 88 missing periods between them.
option::Text period_format(const Table& table) {
  const RawColumn raw(table, table.columns()[0],
                      {.columns = {}, .na_values = table.origin().na_values});
  const Spellings spellings(raw);
  constexpr std::array<std::pair<const char*, std::size_t>, 8> kFormats = {{{"%Y%m", 6},
                                                                            {"%G%V", 6},
                                                                            {"%Y%m%d%H", 10},
                                                                            {"%Y%m%d%H%M", 12},
                                                                            {"%G-W%V", 8},
                                                                            {"%G W%V", 8},
                                                                            {"%GW%V", 7},
                                                                            {"%YM%m", 7}}};
  for (const auto& [pattern, length] : kFormats) {
    const DateFormat format(pattern);
    const auto fits = [&, length = length](Cell cell) {
      const std::string text = raw.text(cell);
      return text.size() == length && (text.starts_with("19") || text.starts_with("20")) &&
             format.date(text, kPosixFirstYear);
    };
    if (!spellings.cells.empty() && std::ranges::all_of(spellings.cells, fits)) return pattern;
  }
  return std::nullopt;
}

Schema infer_columns(const Table& table, const Options& options, const Context& context) {
  Options roles{.decimal = options.decimal,
                .na_values = options.na_values,
                .date_format = options.date_format || !table.origin().date_format.empty()
                                   ? options.date_format
                                   : period_format(table),
                .target = options.target,
                .categorical = options.series,
                .task = "regression",
                .time = options.time,
                .threads = options.threads};
  // The notices would describe features, which these columns are not.
  Schema schema = infer_schema(
      table, roles, {.cancel = context.cancel, .on_warning = [&](const std::string& text) {
                       context.warn(text);
                     }});
  const ColumnSchema& time = schema.columns[0];
  if (time.time_of_day) {
    fail("{}: column {} has times of day without dates; write both in one column", table.source(),
         quote(time.name));
  }
  return schema;
}

}  // namespace

std::vector<std::string> HistoryFormat::known_names() const {
  std::vector<std::string> names;
  for (const ColumnSchema& column : known()) names.push_back(column.name);
  return names;
}

std::string HistoryFormat::series_name(const Table& table, std::size_t row) const {
  std::vector<std::string> cells;
  for (const ColumnSchema& column : series()) cells.push_back(table.find(column.name)->text(row));
  return join(cells, ", ");
}

std::vector<std::string> known_in_advance(const Table& history, const Table& future,
                                          const Options& options) {
  const std::vector<std::string> named = named_columns(history, options);
  std::vector<std::string> names = history.names();
  std::erase_if(names, [&](const std::string& name) {
    return future.find(name) == nullptr || std::ranges::count(named, name) > 0;
  });
  return names;
}

HistoryFormat infer_format(const Table& history, const Table* future, const Options& options,
                           const Context& context) {
  std::vector<std::string> names = named_columns(history, options);
  const auto first_known = std::ssize(names);
  if (future != nullptr) {
    std::ranges::copy(known_in_advance(history, *future, options), std::back_inserter(names));
    if (std::ssize(names) == first_known)
      context.warn(future->source() +
                   " has no further column of the history, so it adds nothing; give the columns "
                   "that are known in advance the same names in both");
  }
  if (std::ssize(names) - first_known > kMostKnown)
    fail("{} has {} columns of the history, and the limit is {}; keep those that matter most",
         future->source(), std::ssize(names) - first_known, kMostKnown);
  std::vector<Column> columns;
  columns.reserve(names.size());
  for (const std::string& name : names) columns.push_back(*history.find(name));
  Schema schema =
      infer_columns({columns, std::make_shared<Origin>(history.origin())}, options, context);

  std::vector<std::string> unusable;
  const auto is_unusable = [&](const ColumnSchema& column) {
    if (column.type == ColumnType::numeric || column.type == ColumnType::categorical) return false;
    unusable.push_back(column.name);
    return true;
  };
  schema.columns.erase(
      std::remove_if(schema.columns.begin() + first_known, schema.columns.end(), is_unusable),
      schema.columns.end());
  if (!unusable.empty())
    context.notice(join_some(quote_each(unusable)) +
                   ": left out, since only numbers and categories that vary can be learned from");

  std::vector<std::string> others = history.names();
  std::erase_if(others,
                [&](const std::string& name) { return std::ranges::count(names, name) > 0; });
  if (!others.empty()) {
    context.notice(join_some(quote_each(others)) +
                   ": left out, since their future is unknown (--future gives it)");
  }
  return {std::move(schema), options.series.size(), {}, true, std::move(unusable)};
}

void fields(Archive& archive, HistoryFormat& format) {
  archive("schema", format.schema);
  archive("series_columns", format.series_columns);
  archive("timeline", format.timeline);
  archive("local_clock", format.local_clock);
  archive("unusable", format.unusable);
  const std::size_t columns = format.schema.columns.size();
  archive.require(columns >= 2 && format.series_columns <= columns - 2, "series_columns");
  const auto all_are = [](HistoryFormat::Columns some, ColumnType one, ColumnType other) {
    return std::ranges::all_of(
        some, [&](const ColumnSchema& c) { return c.type == one || c.type == other; });
  };
  using enum ColumnType;
  archive.require(format.time().type == (format.timeline.has_dates() ? date : numeric) &&
                      format.target().type == numeric &&
                      all_are(format.series(), categorical, categorical) &&
                      all_are(format.known(), numeric, categorical),
                  "schema");
}

}  // namespace tabmlp
