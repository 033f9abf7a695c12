#include "table/notes.h"

#include <algorithm>
#include <array>

#include "table/cells.h"
#include "table/spelling.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

// A column with cells of this many words holds free text, where a note looks just like data.
constexpr std::size_t kFreeTextWords = 4;
constexpr std::size_t kSentenceWords = 5;

// Labels that start a note when a colon follows. They are written as fold() would give them.
constexpr auto kNoteLabels = std::to_array<std::string_view>(
    {"note",        "notes",     "nb",          "n.b.",     "footnote", "footnotes",
     "source",      "sources",   "data source", "unit",     "units",    "legend",
     "disclaimer",  "copyright", "generated",   "exported", "updated",  "last updated",
     "last update", "quelle",    "anmerkung",   "hinweis",  "stand",    "fuente",
     "fonte",       "nota",      "notas",       "bron",     "источник", "примечание",
     "注",          "注释",      "备注",        "说明",     "单位",     "来源",
     "数据来源",    "资料来源",  "出典",        "出所",     "資料",     "備考"});
constexpr auto kNoteSigns =
    std::to_array<std::string_view>({"#", "*", "//", "--", "†", "‡", "©", "※"});

// Chinese and Japanese have no spaces, so three of their characters count as a word.
std::size_t count_words(std::string_view text) {
  std::size_t words = 0, wide = 0;
  char previous = ' ';
  for (const char c : text) {
    words += previous == ' ' && c != ' ' ? 1 : 0;
    wide += static_cast<unsigned char>(c) >= 0xE3 ? 1 : 0;
    previous = c;
  }
  return std::max(words, (wide + 2) / 3);
}

// The position of a colon that ends a label, or npos. Those of 12:30 and http:// do not count.
std::size_t find_colon(std::string_view cell) {
  const std::size_t last = cell.ends_with(':') ? cell.size() - 1 : std::string_view::npos;
  return std::min({cell.find(": "), cell.find("："), last});
}

bool has_note_sign(std::string_view cell) {
  const auto starts = [&](std::string_view sign) { return cell.starts_with(sign); };
  return std::ranges::any_of(kNoteSigns, starts) && !means_missing(cell);
}

bool has_note_label(std::string_view cell) {
  const std::size_t colon = find_colon(cell);
  return colon != std::string_view::npos &&
         std::ranges::count(kNoteLabels, fold(cell.substr(0, colon))) > 0;
}

bool is_sentence(std::string_view cell) {
  const std::size_t words = count_words(cell);
  return words >= kSentenceWords || (words >= 3 && (cell.ends_with('.') || cell.ends_with("。")));
}

// The count that database shells print last, such as "(31 rows)" or "(31 rows affected)".
bool is_row_count(std::string_view cell) {
  return cell.starts_with('(') && cell.ends_with(')') && is_digit(cell[1]) &&
         cell.find(" row") != std::string_view::npos;
}

// Whether a record is a sentence that was split at its own commas or spaces, which leaves words in
// columns of numbers.
bool is_split_sentence(const Record& record, const FileLayout& layout) {
  std::size_t words = 0, misplaced = 0;
  for (std::size_t i = 0; i < record.extent; ++i) {
    const std::string_view cell = record.fields[i];
    if (means_missing(cell)) continue;
    const bool is_number = !plain_number(cell).is_word();
    const bool among_numbers = i < layout.patterns.size() && layout.patterns[i].holds_numbers();
    if (is_number && among_numbers) return false;
    words += count_words(cell);
    misplaced += among_numbers && !is_digit(cell[0]) && count_words(cell) > 1 ? 1 : 0;
  }
  return words >= kSentenceWords && misplaced > 0;
}

}  // namespace

void learn_text_pattern(const Record& row, FileLayout& layout) {
  // A lone cell, or a label with its text in the next cell, may itself be a note.
  if (row.filled < 2 || row.fields[0].ends_with(':')) return;
  for (std::size_t i = 0; i < layout.patterns.size(); ++i) {
    const std::string_view cell = row.fields[i];
    if (means_missing(cell)) continue;
    FileLayout::ColumnPattern& pattern = layout.patterns[i];
    pattern.most_words = std::max(pattern.most_words, count_words(cell));
    if (!plain_number(cell).is_word()) continue;
    pattern.starts_with_digits &= is_digit(cell[0]);
    pattern.colons |= find_colon(cell) != std::string_view::npos;
    pattern.note_signs |= has_note_sign(cell);
  }
}

bool is_note(const Record& record, const FileLayout& layout, bool apart) {
  const std::size_t width = layout.patterns.size();
  // Spreadsheets pad a note to the table's width, which makes it look like a sparse row.
  const bool padded = record.fields.size() >= width && record.extent <= width;
  if (width < 2 || record.filled == 0 || (padded && record.filled > 2)) return false;
  std::size_t column = 0;
  while (record.fields[column].empty()) ++column;
  if (column >= width) return false;
  const std::string_view cell = record.fields[column];
  const FileLayout::ColumnPattern& pattern = layout.patterns[column];
  const std::size_t words = count_words(cell);
  const bool free_text = pattern.most_words == 0 || pattern.most_words >= kFreeTextWords;

  const bool marked = (has_note_label(cell) && !pattern.colons) ||
                      (has_note_sign(cell) && !pattern.note_signs && (words > 1 || !padded));
  if (record.filled > 1) {
    if (padded) return marked && cell.ends_with(':');
    return marked || (!free_text && is_split_sentence(record, layout));
  }
  if (!padded && is_row_count(cell)) return true;
  // Directly below the data, a padded row may hold just a name, however long or odd that is.
  if (padded && !apart && !pattern.holds_numbers())
    return marked && has_note_label(cell) && !free_text;
  if (marked) return !padded || !free_text || apart;
  if (free_text) return !padded && apart && is_sentence(cell);

  const bool longer = words > pattern.most_words;
  const bool prose = (longer && is_sentence(cell)) ||
                     (find_colon(cell) != std::string_view::npos && !pattern.colons);
  const bool out_of_place = pattern.holds_numbers() && !is_digit(cell[0]) && !means_missing(cell);
  if (!padded) return prose || (apart && longer) || (out_of_place && !has_digit(cell));
  if (apart || (out_of_place && column == 0)) return prose || (out_of_place && longer && words > 2);
  return column == 0 && width > 2 && words >= kSentenceWords && words > 2 * pattern.most_words;
}

TrailingNotes find_trailing_notes(std::string_view text, const FileLayout& layout) {
  TrailingNotes notes{text.size()};
  // Decoding stops at a bad byte, so what seems the end of the file may not be.
  if (find_invalid_byte(text) != std::string_view::npos) return notes;
  Scanner scanner(text, layout.delimiter);
  bool apart = false;
  for (Record record; scanner.next(record);) {
    if (record.blank()) {
      apart = true;
    } else if (!record.unclosed && is_note(record, layout, apart)) {
      if (notes.count == 0) notes = {record.offset, 0, std::string(record.first_filled())};
      ++notes.count;
      apart = true;
    } else {
      notes = {text.size()};
      apart = false;
    }
  }
  return notes;
}

}  // namespace tabmlp
