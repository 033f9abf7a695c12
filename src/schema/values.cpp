#include "schema/values.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "base/fail.h"
#include "base/strings.h"
#include "base/thread_pool.h"
#include "schema/dates.h"
#include "schema/guess.h"
#include "schema/levels.h"
#include "schema/numbers.h"
#include "table/origin.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

constexpr std::size_t kExamples = 3;

// What has been found in one column of a file, over the chunks read so far.
struct ColumnRecord {
  // One message, about the cells that `what` describes.
  struct Entry {
    std::string what;
    std::string remedy;  // empty if `what` includes the remedy
    std::size_t cells = 0;
    std::vector<std::string> examples{};  // the first few, with their places
  };

  void warn(const RawColumn& raw, CellCount some, const std::string& what,
            const std::string& remedy) {
    if (some.count == 0) return;
    const auto known = std::ranges::find(entries, what, &Entry::what);
    if (known != entries.end()) {
      known->cells += some.count;
    } else {
      entries.push_back({what, remedy, some.count, {raw.example(some.first_row)}});
    }
  }

  std::string source, name;
  bool used = false;  // if false, its warnings are given as notices
  NumberCounts numbers{};
  DateOrder date_order = DateOrder::unknown;

  std::vector<Entry> entries{};  // each is a warning
  // The filled cells that were read as missing, unless an entry gives a more specific reason.
  Entry unparsed{};
  std::size_t filled = 0;
  std::size_t lost = 0;  // the unparsed cells that are not placeholders such as "-"
};

// Records the filled cells that did not parse, except in rows where `explained` says that another
// message covers them.
template <class Explained>
void record_unparsed(const RawColumn& raw, const ColumnSchema& column,
                     const std::vector<double>& numbers, ColumnRecord& record,
                     const Explained& explained) {
  record.filled += raw.filled();
  ColumnRecord::Entry& unparsed = record.unparsed;
  std::map<std::uint32_t, std::size_t> words;
  for (std::size_t row = 0; row < numbers.size(); ++row) {
    if (!std::isnan(numbers[row]) || raw.is_missing(row) || explained(row)) continue;
    if (++unparsed.cells <= kExamples) unparsed.examples.push_back(raw.example(row));
    ++words[raw[row].is_word() ? raw[row].word() : 0];
  }
  if (words.empty()) return;
  for (const auto& [word, count] : words)
    record.lost += is_placeholder(raw.words[word]) ? 0 : count;
  const bool dates = column.type == ColumnType::date;
  const char* kind = dates ? "a date" : column.time_of_day ? "a time of day" : "a finite number";
  const char* result = column.role == Role::target   ? ", leaving rows without a target"
                       : column.role == Role::weight ? ", leaving rows without a weight"
                                                     : "";
  unparsed.what = fmt::format("read as missing for not being {}{}", kind, result);
  unparsed.remedy = fmt::format("mend them, {}or list them in --na-values if they mean unknown",
                                dates || column.time_of_day ? "pass --date-format, " : "");
}

constexpr auto kNoneExplained = [](std::size_t /*row*/) { return false; };

std::vector<double> read_numbers(const RawColumn& raw, const ColumnSchema& column,
                                 ColumnRecord& record) {
  const Numbers numbers(raw, column, &record.numbers);
  numbers.require_decimal();
  std::vector<double> values = numbers.values();
  if (numbers.decimal.basis == DecimalMark::Basis::assumed) {
    record.warn(raw, numbers.ambiguous, numbers.decimal.doubt(), "");
  }
  CellCount other_mark, other_unit, new_unit, bare;
  record_unparsed(raw, column, values, record, [&](std::size_t row) {
    const Numbers::Mismatch mismatch = numbers.mismatch(raw[row]);
    if (mismatch != Numbers::Mismatch::none)
      (mismatch == Numbers::Mismatch::mark ? other_mark : other_unit).add(row);
    return mismatch != Numbers::Mismatch::none;
  });
  record.warn(raw, other_mark,
              fmt::format("read as missing, because the column's decimal mark is '{}'",
                          numbers.decimal.mark),
              fmt::format("mend them, or pass --decimal {} if the whole file is so",
                          numbers.decimal.other()));
  record.warn(raw, other_unit,
              column.unit.empty()
                  ? "read as missing for having a unit, which the column's numbers have not"
                  : fmt::format("read as missing for not being in {}", quote(column.unit)),
              "convert them, or list them in --na-values");

  // Cells without the column's unit are doubtful only for % and M, which change the scale. Without
  // other evidence M is read as a unit, but beside bare numbers it may well mean millions.
  const bool bare_differ = column.unit == "%" || column.unit == "M";
  if (bare_differ || (column.unit.empty() && numbers.has_units())) {
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (std::isnan(values[row]) || values[row] == 0) continue;
      (numbers.has_unit(raw[row]) ? new_unit : bare).add(row);
    }
  }
  if (column.unit.empty()) {
    record.warn(raw, new_unit, "in a unit not seen in training",
                "make sure that they are on the scale of the training rows, and remove the unit");
  } else {
    record.warn(raw, bare,
                column.unit == "%" ? "without the column's percent sign, so 1 is read as 100%"
                                   : "without the column's unit 'M', so 1 is read as 1M",
                "write all the cells in one way");
  }
  return values;
}

std::vector<double> read_times(const RawColumn& raw, const ColumnSchema& column,
                               ColumnRecord& record) {
  std::vector<double> seconds = times_of_day(raw);
  CellCount bare;
  for (std::size_t row = 0; row < seconds.size(); ++row) {
    if (!std::isnan(seconds[row]) || raw[row].is_word()) continue;
    seconds[row] = raw[row].value;
    bare.add(row);
  }
  if (raw.column.cells().stored != Stored::time_of_day) {
    record.warn(raw, bare, "read as seconds after midnight, in a column of times of day",
                "write them as 08:30");
  }
  record_unparsed(raw, column, seconds, record, kNoneExplained);
  return seconds;
}

std::vector<double> read_dates(const RawColumn& raw, ColumnSchema column, ColumnRecord& record) {
  // If training left the order of day and month open, keep the one that an earlier chunk settled.
  if (column.date_order == DateOrder::unknown) column.date_order = record.date_order;
  Dates dates(raw, column);
  dates.require_order();
  record.date_order = dates.order;
  if (column.offsets == Offsets::present) {
    record.warn(raw, dates.without_offset,
                "without an offset from UTC and so taken as UTC, where the training times have one",
                "add the offset or time zone");
  } else if (column.offsets == Offsets::absent) {
    record.warn(raw, dates.with_offset,
                "with an offset and so converted to UTC, where the training times have none",
                "write them in the local time of the training rows, without an offset");
  }
  record_unparsed(raw, column, dates.seconds, record, kNoneExplained);
  return std::move(dates.seconds);
}

Values read_column(const RawColumn& raw, const ColumnSchema& column, ColumnRecord& record) {
  if (column.role != Role::unused)
    require_readable(raw.table, raw.column, "convert it to the type that it had in training");
  Values values;
  if (column.type == ColumnType::sparse) {
    const Cells& cells = raw.column.cells();
    values.matrix = cells.matrix;
    if (!values.matrix)
      fail("column {} must be a sparse matrix, as in training", quote(column.name));
    for (std::size_t row = 0; row < cells.size(); ++row) values.numbers.push_back(cells[row].value);
  } else if (column.type == ColumnType::numeric) {
    values.numbers =
        column.time_of_day ? read_times(raw, column, record) : read_numbers(raw, column, record);
  } else if (column.type == ColumnType::date) {
    values.numbers = read_dates(raw, column, record);
  } else {
    const bool levels = column.type == ColumnType::categorical;
    return read_levels(raw, column, levels ? decimal_of_levels(raw, column, record.numbers) : '.');
  }
  return values;
}

// Models of format version 1 learned pandas' periods as their ordinals, and not as dates.
Column as_trained(const Column& found, const ColumnSchema& column, const Schema& schema) {
  const bool version_1 = !schema.float32_as_decimal;
  if (!version_1 || column.type == ColumnType::date || found.cells().period_ordinals.empty())
    return found;
  std::vector<double> ordinals = found.cells().period_ordinals;
  ordinals.resize(found.rows(), kNoValue);
  return {found.name(), std::move(ordinals)};
}

std::vector<const Column*> find_columns(const Table& table, const Schema& schema,
                                        std::span<const ColumnSchema* const> columns) {
  std::vector<const Column*> found;
  std::vector<std::string> absent;
  for (const ColumnSchema* column : columns) {
    const Column* match = table.find(column->name);
    // If training had both x and X, one must not be matched in place of the other.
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
  fail("{} lacks the column{} {}, which the model needs; {}", table.source(),
       absent.size() == 1 ? "" : "s", join_some(quote_each(absent)),
       closest.empty() ? "add what is missing, or check the header"
                       : fmt::format("is {} meant for {}?", quote(closest), quote(absent[0])));
}

}  // namespace

struct ValueNotices::Record : ColumnRecord {};

ValueNotices::ValueNotices() = default;
ValueNotices::ValueNotices(ValueNotices&&) noexcept = default;
ValueNotices& ValueNotices::operator=(ValueNotices&&) noexcept = default;
ValueNotices::~ValueNotices() = default;

void ValueNotices::report(const Context& context) const {
  for (const Record& record : records_) {
    const auto tell = [&](const ColumnRecord::Entry& entry, bool doubtful) {
      const std::string text =
          fmt::format("{}, column {}: {} ({}{}) {}", record.source, quote(record.name),
                      counted(entry.cells, "cell"), join(entry.examples, ", "),
                      entry.cells > entry.examples.size() ? ", ..." : "", entry.what);
      if (!doubtful || !record.used) return context.notice(text);
      context.warn(entry.remedy.empty() ? text : text + "; " + entry.remedy);
    };
    // A few typing errors are usual. More than one cell in twenty suggests a misreading.
    if (record.unparsed.cells > 0) tell(record.unparsed, 20 * record.lost > record.filled);
    for (const ColumnRecord::Entry& entry : record.entries) tell(entry, true);
  }
}

std::vector<Values> read_values(const Table& table, const Schema& schema,
                                std::span<const ColumnSchema* const> columns, int threads,
                                ValueNotices& notices) {
  if (table.origin().date_format != schema.date_format)
    DateFormat(table.origin().date_format).check();
  const std::vector<const Column*> found = find_columns(table, schema, columns);
  std::vector<Values> values(columns.size());
  notices.records_.resize(columns.size());
  ThreadPool(useful_threads(table, columns.size(), threads))
      .run(columns.size(), [&](std::size_t i, int /*thread*/) {
        ColumnRecord& record = notices.records_[i];
        record.source = table.source();
        record.name = columns[i]->name;
        record.used = columns[i]->role != Role::unused;
        const Column column = as_trained(*found[i], *columns[i], schema);
        values[i] = read_column(RawColumn(table, column, schema), *columns[i], record);
      });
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

Values read_silently(const Table& table, const Schema& schema, const ColumnSchema& column) {
  return std::move(read_values(table, schema, std::array{&column}, 1, Context{})[0]);
}

}  // namespace tabmlp
