#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "table/layout.h"
#include "table/scanner.h"

// Recognises notes, which are lines of prose among or below the rows of a table, such as "Source:
// World Bank". A line is a note only if it is unlike the cells of its column, so that a sparse or
// short row of data is never dropped as one.
namespace tabmlp {

// Updates each column's pattern with the text of one row of data.
void learn_text_pattern(const Record& row, FileLayout& layout);

// `apart` is true if a blank row or another note lies just above the record.
bool is_note(const Record& record, const FileLayout& layout, bool apart);

struct TrailingNotes {
  std::size_t offset = 0;  // of the first note, or the length of the text if there is none
  std::size_t count = 0;
  std::string first_cell{};  // of the first note, for the notice
};

// Finds the notes at the end of `text`, which holds whole records and reaches the end of the file.
TrailingNotes find_trailing_notes(std::string_view text, const FileLayout& layout);

}  // namespace tabmlp
