#include "table/sample.h"

#include <algorithm>
#include <map>
#include <vector>

#include "table/spelling.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

// Whether a record looks like a row of a space-separated table. Sentences and lists such as "1, 2"
// have spaces too, so it must hold a number and no other delimiter.
bool is_spaced_row(const Record& record) {
  const auto has_delimiter = [](std::string_view field) {
    return field.ends_with(',') || field.find_first_of(";|") != std::string_view::npos;
  };
  return std::ranges::any_of(record.fields, is_bare_number) &&
         (record.quoted || std::ranges::none_of(record.fields, has_delimiter));
}

// The fraction of the records that have the usual width. The right delimiter scores highest.
double regularity(const Sample& sample) {
  if (sample.width == 1) return 0;
  double regular = 0;
  double spaced = 0;
  double counted = 0;
  for (const Record& record : sample.records) {
    // A title counts for less, or it would outweigh a short table.
    const bool title = record.fields.size() != sample.width &&
                       (counted == 0 || (regular == 0 && record.fields.size() == 1));
    counted += title ? 0.1 : 1;
    if (record.fields.size() != sample.width || record.unclosed) continue;
    ++regular;
    if (sample.delimiter == ' ' && is_spaced_row(record)) ++spaced;
  }
  if (sample.delimiter == ' ' && (2 * spaced < regular || regular < 0.75 * counted)) return 0;
  return regular / counted;
}

}  // namespace

Sample::Sample(std::string_view text, char delimiter)
    : delimiter(delimiter), scanner(text, delimiter) {
  std::map<std::size_t, std::size_t> counts;
  std::size_t most = 0;
  for (Record record; records.size() < kMostRecords && scanner.next_filled(record);) {
    records.push_back(record);
    const std::size_t size = record.fields.size();
    if (size > 1 && ++counts[size] > most) {
      most = counts[size];
      width = size;
    }
  }
}

char detect_delimiter(std::string_view text) {
  char best = 0;
  double highest = 0.5;
  char in_first_line = ',';
  for (const char delimiter : kDelimiters) {
    if (highest == 1 || text.find(delimiter) == std::string_view::npos) continue;
    const Sample sample(text, delimiter);
    if (const double fraction = regularity(sample); fraction > highest) {
      highest = fraction;
      best = delimiter;
    }
    if (delimiter != ' ' && !sample.records.empty() && sample.records[0].fields.size() > 1) {
      in_first_line = delimiter;
    }
  }
  return best != 0 ? best : in_first_line;
}

char detect_decimal(const Sample& sample, std::size_t first) {
  struct Marks {
    std::size_t points = 0, commas = 0, ambiguous = 0;
  };
  std::vector<Marks> columns;
  std::size_t rows = 0;
  // A limited number of cells is enough, since the result is only a hint to columns whose own cells
  // are ambiguous.
  int budget = 1000;
  for (; first + rows < sample.records.size() && budget > 0; ++rows) {
    const auto& fields = sample.records[first + rows].fields;
    columns.resize(std::max(columns.size(), fields.size()));
    for (std::size_t i = 0; i < fields.size(); ++i) {
      if (fields[i].find_first_of(".,") == std::string_view::npos || --budget < 0) continue;
      const auto quantity = parse_quantity(tidy(fields[i]));
      if (!quantity) continue;
      columns[i].points += quantity->decimal() == '.' ? 1 : 0;
      columns[i].commas += quantity->decimal() == ',' ? 1 : 0;
      columns[i].ambiguous += quantity->ambiguous() ? 1 : 0;
    }
  }
  // One mistyped cell must not decide how the other columns are read.
  const auto shown = [&](std::size_t Marks::*mark) {
    return std::ranges::any_of(columns, [&](const Marks& column) {
      const std::size_t cells = column.*mark;
      return cells > 0 && (cells >= 3 || 2 * cells >= rows) && 4 * cells >= column.ambiguous &&
             2 * cells > column.points + column.commas;
    });
  };
  const bool point = shown(&Marks::points), comma = shown(&Marks::commas);
  return point == comma ? '\0' : point ? '.' : ',';
}

}  // namespace tabmlp
