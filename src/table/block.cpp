#include "table/block.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/strings.h"
#include "table/header.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

constexpr int kMostInnerTitles = 5;

bool is_header(const Record& record, const FileLayout& layout) {
  if (layout.header.empty() || record.extent != layout.header.size()) return false;
  // Joining files leaves the later ones' byte-order marks, and the quotes that they hide.
  const bool marked = record.fields[0].starts_with(kByteOrderMark);
  const std::ptrdiff_t skip = marked ? 1 : 0;
  return std::equal(layout.header.begin() + skip, layout.header.end(),
                    record.fields.begin() + skip);
}

}  // namespace

bool TextBlock::is_title(const Record& record, const FileLayout& layout) const {
  if (record.filled != 1 || layout.header.empty()) return false;
  // Padded to the table's width, it could as well be a sparse row.
  const bool padded = record.fields.size() >= grid.width;
  if (padded && (!plain_number(record.fields[record.extent - 1]).is_word() ||
                 (grid.width == 2 && !layout.has_titles))) {
    return false;
  }
  Scanner ahead = scanner_.ahead();
  Record next;
  for (int i = 0; i < kMostInnerTitles && ahead.next_filled(next); ++i) {
    if (next.filled != 1) return is_header(next, layout);
  }
  return false;
}

// A label, then figures alone, and some sign that the label is not an ordinary level.
bool TextBlock::is_totals(const Record& record, const FileLayout& layout) const {
  if (record.filled < 2) return false;
  std::size_t label = 0;
  while (record.fields[label].empty()) ++label;
  if (is_digit(record.fields[label][0]) || !is_total_label(record.fields[label])) return false;
  bool out_of_place = layout.habits[label].figures && layout.habits[label].digits;
  for (std::size_t i = 0; i < grid.width; ++i) {
    if (record.fields[i].empty()) {
      out_of_place |= !layout.habits[i].gaps;
    } else if (i != label && !has_digit(record.fields[i])) {
      return false;
    }
  }
  Record next;
  return out_of_place || (layout.totals_seen <= 1 && !scanner_.ahead().next_filled(next));
}

std::string TextBlock::fault_of(const Record& record, const FileLayout& layout) const {
  if (record.unclosed) return "a quote is never closed";
  const std::size_t size = record.fields.size();
  if (size < grid.width || record.extent > grid.width ||
      (size > grid.width && !layout.trailing_separators)) {
    return fmt::format("the row has {} where the table has {}", counted(size, "field"), grid.width);
  }
  return is_totals(record, layout) ? "the row holds totals, not data" : "";
}

void TextBlock::parse(std::string_view text, std::size_t size, const FileLayout& layout,
                      bool is_first) {
  scanner_ = Scanner(text, layout.delimiter);
  grid.width = layout.names.size();
  grid.rows = 0;
  lines.clear();
  bad_rows.clear();
  repeated_headers.clear();
  empty_rows.clear();
  grid.words.clear();
  if (const std::size_t at = find_invalid_byte(text.substr(0, size)); at < size) {
    bad_byte = {count_line_ends(text.substr(0, at)), text[at]};
    return;
  }
  for (Record record; scanner_.offset() < size && scanner_.next(record);) {
    if (record.blank()) {
      // Unlike a blank line in a wider table, these could have been meant as rows of gaps.
      if (record.fields.size() >= grid.width) empty_rows.push_back(record.line);
    } else if (is_first && record.offset == 0 && layout.starts_with_units) {
      bad_rows.push_back({record.line, "the row holds units or a second header, not data"});
    } else if (is_header(record, layout) || is_title(record, layout)) {
      repeated_headers.push_back(record.line);
    } else if (std::string fault = fault_of(record, layout); !fault.empty()) {
      bad_rows.push_back({record.line, std::move(fault)});
    } else {
      lines.push_back(record.line);
      grid.add_row(record.fields.data());
    }
  }
}

}  // namespace tabmlp
