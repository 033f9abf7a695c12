#include "table/layout.h"

#include <algorithm>
#include <span>
#include <unordered_map>
#include <unordered_set>

#include "base/fail.h"
#include "base/strings.h"
#include "table/cells.h"
#include "table/header.h"
#include "table/notes.h"
#include "table/spelling.h"
#include "table/totals.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

char named_delimiter(const std::string& name) {
  if (name == "tab" || name == "\\t") return '\t';
  if (name == "space") return ' ';
  if (name.size() != 1 || !is_ascii(name[0]) || name.find_first_of("\"\r\n") == 0) {
    fail<UsageError>("--delimiter takes one ASCII character, 'tab' or 'space', not {}",
                     quote(name));
  }
  return name[0];
}

// Removes Excel's "sep=;" line from the text and returns the delimiter that it names, or 0. The
// line end stays, so that line numbers are still right.
char take_sep_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
  const std::string_view hint = line.substr(line.starts_with('"') ? 1 : 0);
  if (hint.size() < 5 || !(hint.starts_with("sep=") || hint.starts_with("SEP=")) ||
      !is_ascii(hint[4]) || hint[4] == '"' ||
      hint.find_first_not_of(std::string{hint[4], '"', ' '}, 5) != std::string_view::npos) {
    return 0;
  }
  text.remove_prefix(line.size());
  return hint[4];
}

// Whether a model's columns are named 1, 2, ..., as those of a file without a header are.
bool are_positions(const std::vector<std::string>& names) {
  std::size_t position = 0;
  return !names.empty() && std::ranges::all_of(names, [&](const std::string& name) {
    return name == std::to_string(++position);
  });
}

// The column names that are known in advance, and so show which record is the header.
std::vector<std::string> known_names(const Options& options, const Expected& expected) {
  if (are_positions(expected.names)) return {};
  if (!expected.names.empty()) return expected.names;
  std::vector<std::string> names = options.target;
  std::erase_if(names, [](const std::string& name) { return !plain_number(name).is_word(); });
  return names;
}

char choose_delimiter(std::string_view text, const std::vector<std::string>& names) {
  char best = detect_delimiter(text);
  if (names.empty()) return best;
  std::size_t most = match_names(Sample(text, best), names).names;
  for (const char delimiter : kDelimiters) {
    if (2 * most > names.size()) break;
    const std::size_t found = match_names(Sample(text, delimiter), names).names;
    // A title may well mention one name among its words.
    if (found > most && (found > 1 || delimiter != ' ')) {
      most = found;
      best = delimiter;
    }
  }
  return best;
}

Start choose_start(const Sample& sample, const Options& options, const Expected& expected) {
  Start start = find_start(sample, !are_positions(expected.names));
  if (options.no_header == true) return {start.row, false};
  const Match match = match_names(sample, known_names(options, expected));
  // A single matching name may be just a word in a title or a cell. It marks the header only if its
  // row is all words and has more cells than the row that was guessed.
  const Record& named = sample.records[match.row];
  const bool one_column = named.fields.size() == 1 && sample.width == 1;
  const auto is_word = [](std::string_view cell) { return plain_number(cell).is_word(); };
  const bool fuller =
      named.filled > sample.records[start.row].filled && std::ranges::all_of(named.fields, is_word);
  if (match.names > 1 || (match.names == 1 && (match.row == start.row || one_column || fuller)))
    return {match.row, true};
  if (options.no_header == false) start.is_header = true;
  return start;
}

// The number of columns up to the last that any of these rows fills, ignoring rows that are too
// wide.
std::size_t extent_of(std::span<const Record> rows, std::size_t width) {
  std::size_t extent = 0;
  for (const Record& row : rows) {
    if (row.extent <= width) extent = std::max(extent, row.extent);
  }
  return extent;
}

// R's write.table puts row names first and leaves them out of the header.
bool has_row_names(const Record& header, std::span<const Record> rows) {
  std::unordered_set<std::string_view> seen;
  return header.quoted && rows.size() > 1 &&
         std::ranges::all_of(rows,
                             [&](const Record& row) {
                               return row.quoted && row.fields.size() == header.fields.size() + 1 &&
                                      seen.insert(row.fields[0]).second;
                             }) &&
         extent_of(rows, header.fields.size() + 1) > header.fields.size();
}

// Names an unnamed column as pandas does. A model that release 0.1 trained on a workbook expects
// the name that fastexcel gave it instead.
std::string unnamed(std::size_t column, const Expected& expected) {
  std::string name = fmt::format("__UNNAMED__{}", column);
  return std::ranges::count(expected.names, name) > 0 ? name : fmt::format("Unnamed: {}", column);
}

std::vector<std::string> header_names(const Record& header, std::span<const Record> rows,
                                      const Expected& expected, const std::string& source) {
  std::vector<std::string> names(std::max(header.extent, extent_of(rows, header.fields.size())));
  std::transform(header.fields.begin(), header.fields.begin() + std::ssize(names), names.begin(),
                 tidy);
  if (has_row_names(header, rows)) names.emplace(names.begin());
  std::unordered_map<std::string, std::size_t> seen;
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) names[i] = unnamed(i, expected);
    if (const auto [first, fresh] = seen.emplace(names[i], i); !fresh) {
      fail(
          "{}, line {}: columns {} and {} are both named {}; rename one, or pass --no-header if "
          "this line is data",
          source, header.line + 1, first->second + 1, i + 1, quote(names[i]));
    }
  }
  return names;
}

std::vector<std::string> positional_names(const Sample& sample, std::span<const Record> rows,
                                          const Expected& expected, const std::string& source) {
  const std::size_t extent = std::max<std::size_t>(1, extent_of(rows, sample.width));
  if (expected.names.empty()) {
    // An empty last column is dropped only if the sample is the whole file, since later rows may
    // fill it.
    std::vector<std::string> names(sample.records.size() < Sample::kMostRecords ? extent
                                                                                : sample.width);
    for (std::size_t i = 0; i < names.size(); ++i) names[i] = std::to_string(i + 1);
    return names;
  }
  std::vector<std::string> features = expected.names;
  for (const std::string& target : expected.targets) std::erase(features, target);
  for (const std::size_t width : {sample.width, extent}) {
    if (width == expected.names.size()) return expected.names;
    if (width == features.size()) return features;
  }
  fail(
      "{} has {} and no header that names them, but the model was trained on {} ({} without the "
      "target); add a header, or check --delimiter",
      source, counted(sample.width, "column"), expected.names.size(), features.size());
}

void learn_patterns(std::span<const Record> rows, FileLayout& layout) {
  const std::size_t width = layout.names.size();
  layout.patterns.resize(width);
  std::size_t padded = 0;
  for (const Record& row : rows) {
    if (row.fields.size() < width || row.extent > width || row.filled == 0) continue;
    if (is_total_label(row.first_filled())) {
      ++layout.totals_seen;
      continue;
    }
    learn_text_pattern(row, layout);
    padded += row.fields.size() > width ? 1 : 0;
    for (std::size_t i = 0; i < width; ++i) {
      const std::string_view cell = row.fields[i];
      layout.patterns[i].has_empty_cells |= cell.empty();
      layout.patterns[i].any_has_digits |= has_digit(cell);
      layout.patterns[i].all_have_digits &= has_digit(cell) || means_missing(cell);
    }
  }
  // If the last column can be empty, an extra empty field may mean that a row has shifted, so it is
  // accepted only where most rows have one.
  layout.trailing_separators = 2 * padded > rows.size() || !layout.patterns.back().has_empty_cells;
}

}  // namespace

FileLayout find_layout(std::string_view text, const std::string& source, const Options& options,
                       const Expected& expected, const Context& context) {
  const std::size_t size = text.size();
  FileLayout layout;
  layout.delimiter = take_sep_line(text);
  if (options.delimiter) layout.delimiter = named_delimiter(*options.delimiter);
  if (layout.delimiter == 0)
    layout.delimiter = choose_delimiter(text, known_names(options, expected));

  const Sample sample(text, layout.delimiter);
  if (sample.records.empty()) fail("{} is empty", source);
  const Start start = choose_start(sample, options, expected);
  const Record& top = sample.records[start.row];
  if (const std::size_t width = std::max(sample.width, top.fields.size()); width > kMostColumns) {
    fail("{} has {} columns, and the limit is {}; check --delimiter", source, width, kMostColumns);
  }
  if (start.is_header && top.unclosed) {
    fail("{}, line {}: a quote is never closed; close it or remove it", source, top.line + 1);
  }
  const std::size_t first = start.row + (start.is_header ? 1 : 0);
  std::span<const Record> rows = std::span(sample.records).subspan(first);

  const bool by_position = are_positions(expected.names);
  if (start.is_header && !by_position && top.filled > 0) {
    layout.names = header_names(top, rows, expected, source);
  } else {
    layout.names = positional_names(sample, rows, expected, source);
    if (!options.no_header && expected.names.empty()) {
      context.notice(fmt::format(
          "{}: line {} looks like data, so columns are named 1, 2, ... (--no-header=false makes it "
          "the header)",
          source, top.line + 1));
    } else if (!options.no_header && !by_position) {
      context.warn(fmt::format(
          "{}: line {} looks like data, so columns are taken in the training order; add a header, "
          "or pass --no-header to confirm that order",
          source, top.line + 1));
    }
  }
  if (start.is_header && top.filled > 1 && !std::ranges::all_of(top.fields, has_digit)) {
    layout.header.assign(top.fields.begin(), top.fields.begin() + std::ptrdiff_t(top.extent));
  }
  layout.has_titles = start.row > 0;
  if (layout.has_titles) {
    context.notice(fmt::format("{}: skipped {} above line {}, starting {}", source,
                               counted(start.row, "title row"), top.line + 1,
                               quote(sample.records[0].first_filled())));
  }

  layout.offset = size - text.size() + (rows.empty() ? sample.scanner.offset() : rows[0].offset);
  layout.line = 1 + (rows.empty() ? sample.scanner.line() : rows[0].line);
  if (start.is_header && is_units_row(sample, first)) {
    layout.starts_with_units = true;
    rows = rows.subspan(1);
  }
  learn_patterns(rows, layout);
  for (std::size_t i = 0; i < layout.names.size() && !expected.dates.empty(); ++i) {
    layout.patterns[i].known_as_dates = std::ranges::count(expected.dates, layout.names[i]) > 0;
  }
  layout.decimal_seen = detect_decimal(sample, first);
  return layout;
}

}  // namespace tabmlp
