#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "table/layout.h"
#include "table/scanner.h"

// Lines of prose among or below the rows of a table, such as "Source: World Bank". A line is a
// note only if it is unlike the cells of its column, so that no sparse or short row is taken for
// one.
namespace tabmlp {

// Adds what a row of data shows about the wording of each column's cells.
void learn_text_pattern(const Record& row, FileLayout& layout);

// `apart` says that a blank row or another note lies just above it.
bool is_note(const Record& record, const FileLayout& layout, bool apart);

struct TrailingNotes {
  std::size_t offset = 0;  // of the first; the length of the text if there is none
  std::size_t count = 0;
  std::string first_cell{};  // of the first note, for the notice
};

// The notes that end `text`, which is whole records up to the end of a file.
TrailingNotes find_trailing_notes(std::string_view text, const FileLayout& layout);

}  // namespace tabmlp
