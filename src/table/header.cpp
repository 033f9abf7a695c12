#include "table/header.h"

#include <algorithm>
#include <unordered_set>

#include "table/cells.h"
#include "table/spelling.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

constexpr std::size_t kMostTitles = 30;
constexpr std::size_t kRowsCompared = 20;

// Whether a cell starts with a digit, apart from a sign or a currency, as numbers, amounts, dates
// and times do.
bool looks_numeric(std::string_view cell) {
  return !cell.empty() && (is_digit(cell[0]) || (has_digit(cell) && parse_quantity(tidy(cell))));
}

// Evidence on whether a record is a header, from comparing each cell with those below it. Each
// field is a count of columns.
struct Votes {
  std::size_t numeric_columns = 0;
  std::size_t words_over_numbers = 0;
  std::size_t numbers_over_numbers = 0;
  std::size_t fractions = 0;  // those of these numbers with a point, comma or dash, unlike names
  std::size_t repeated_words = 0;
};

Votes compare_with_rest(const Sample& sample, std::size_t row) {
  const Record& record = sample.records[row];
  const std::size_t end = std::min(sample.records.size(), row + 1 + kRowsCompared);
  Votes votes;
  for (std::size_t column = 0; column < record.fields.size(); ++column) {
    const std::string_view cell = record.fields[column];
    std::size_t filled = 0, figures = 0, numbers = 0;
    bool repeated = false;
    for (std::size_t below = row + 1; below < end; ++below) {
      const auto& fields = sample.records[below].fields;
      if (column >= fields.size() || means_missing(fields[column])) continue;
      const bool again = fields[0].starts_with(kByteOrderMark) || fields == record.fields;
      if (again && !has_digit(cell)) continue;  // a repeated header
      ++filled;
      figures += looks_numeric(fields[column]) ? 1 : 0;
      numbers += is_bare_number(fields[column]) ? 1 : 0;
      repeated |= fields[column] == cell;
    }
    if (2 * figures <= filled) {
      votes.repeated_words += repeated ? 1 : 0;
      continue;
    }
    ++votes.numeric_columns;
    if (means_missing(cell)) continue;
    // Above bare numbers, 1stFlrSF is a name. Above 80kg, 76kg is data.
    if (looks_numeric(cell) && (2 * numbers <= filled || is_bare_number(cell) || repeated)) {
      ++votes.numbers_over_numbers;
      votes.fractions += cell.find_first_of(".,-") != std::string_view::npos ? 1 : 0;
    } else if (repeated) {
      ++votes.repeated_words;
    } else if (!has_digit(cell) || 2 * numbers > filled || is_ascii_letter(cell[0])) {
      ++votes.words_over_numbers;
    }
  }
  return votes;
}

// Whether a record ends in consecutive numbers that serve as names, such as pandas' 0,1,2 or the
// years 2022,2023,2024.
bool ends_in_a_count(const Record& record) {
  std::size_t run = 0;
  double lowest = 0;
  for (std::size_t column = record.extent; column > 0; --column, ++run) {
    const Cell cell = plain_number(record.fields[column - 1]);
    if (cell.style != 0 || (run > 0 && cell.value != lowest - 1)) break;
    lowest = cell.value;
  }
  return run >= 3 && ((lowest == 0 && run == record.filled) || (lowest >= 1900 && lowest < 2100));
}

bool looks_like_header(const Sample& sample, std::size_t row, bool presume_header) {
  const Record& record = sample.records[row];
  if (presume_header && ends_in_a_count(record)) return true;
  if (row + 1 == sample.records.size()) {
    return presume_header && std::ranges::none_of(record.fields, is_bare_number);
  }
  const Votes votes = compare_with_rest(sample, row);
  const std::size_t against = presume_header ? votes.fractions : votes.numbers_over_numbers;
  if (votes.words_over_numbers > against + votes.repeated_words) return true;
  if (votes.numbers_over_numbers > 0 || 2 * votes.repeated_words > record.filled) return false;
  return presume_header;
}

// The number of filled fields, plus the empty first field that an unnamed index column leaves.
std::size_t names_in(const Record& record) {
  return record.filled + (record.fields[0].empty() ? 1 : 0);
}

// The first record that is as wide as the table and mostly filled.
std::size_t first_full_row(const Sample& sample) {
  std::size_t filled = 0, extent = 0;
  for (const Record& record : sample.records) {
    if (record.fields.size() != sample.width) continue;
    filled = std::max(filled, record.filled);
    extent = std::max(extent, record.extent);
  }
  for (std::size_t row = 0; row < std::min(sample.records.size(), kMostTitles); ++row) {
    const Record& record = sample.records[row];
    if (record.fields.size() >= extent && record.extent <= sample.width &&
        2 * names_in(record) > filled) {
      return row;
    }
  }
  return 0;
}

// A title such as "Exported,2024-01-31" can be as wide as a narrow table. The true header is then a
// later row of words that has more cells than the titles, or that follows a blank line.
std::size_t past_wide_titles(const Sample& sample, std::size_t first) {
  const auto& records = sample.records;
  std::size_t fullest = 0;
  for (std::size_t row = first + 1; row + 1 < records.size() && row <= first + 5; ++row) {
    fullest = std::max(fullest, names_in(records[row - 1]));
    const std::size_t lines_above = records[row].line - records[row - 1].line;
    const bool apart = lines_above > records[row + 1].line - records[row].line;
    if (records[row].fields == records[first].fields) break;
    if (records[row].filled < fullest + (apart ? 0 : 1)) continue;
    if (records[row].extent > sample.width) continue;
    const Votes votes = compare_with_rest(sample, row);
    if (votes.numeric_columns > 0 && votes.words_over_numbers == votes.numeric_columns &&
        votes.repeated_words == 0) {
      return row;
    }
  }
  return first;
}

}  // namespace

Match match_names(const Sample& sample, const std::vector<std::string>& names) {
  std::unordered_set<std::string> wanted;
  for (const std::string& name : names) wanted.insert(fold(name));
  Match best;
  const std::size_t rows = std::min(sample.records.size(), kMostTitles);
  for (std::size_t row = 0; row < rows && best.names < wanted.size(); ++row) {
    std::unordered_set<std::string> found;
    // Other numbers count against a row, so that data does not match columns named 0 and 1.
    std::size_t numbers = 0;
    for (const std::string_view field : sample.records[row].fields) {
      std::string name = fold(field);
      const bool fresh = wanted.contains(name) && found.insert(std::move(name)).second;
      numbers += !fresh && !plain_number(field).is_word() ? 1 : 0;
    }
    if (found.size() > std::max(best.names, 2 * numbers)) best = {row, found.size()};
    if (best.names > 1 && best.names == sample.records[row].filled) break;
  }
  return best;
}

Start find_start(const Sample& sample, bool presume_header) {
  std::size_t row = past_wide_titles(sample, first_full_row(sample));
  if (looks_like_header(sample, row, presume_header)) return {row, true};
  // Without a header, only a lone word or a comment counts as a title. Any other record may be a
  // sparse row, a ragged row or a header of the wrong width, and must not be dropped silently.
  const auto is_title = [&](const Record& record) {
    if (record.fields[0].starts_with('#')) return true;
    return record.filled == 1 && !looks_numeric(record.fields[record.extent - 1]) &&
           (record.fields.size() == 1 || compare_with_rest(sample, row - 1).words_over_numbers > 0);
  };
  const std::size_t full = row;
  while (row > 0 && !is_title(sample.records[row - 1])) --row;
  return {row, row < full && looks_like_header(sample, row, presume_header)};
}

bool is_units_row(const Sample& sample, std::size_t row) {
  if (row + 2 >= sample.records.size()) return false;
  const Votes votes = compare_with_rest(sample, row);
  if (votes.numbers_over_numbers > 0 || votes.repeated_words > 0) return false;
  // One word beside other filled cells is more likely a mistyped cell in a row of data.
  return votes.words_over_numbers >= 2 ||
         (votes.words_over_numbers == 1 && sample.records[row].filled == 1 && sample.width > 1);
}

}  // namespace tabmlp
