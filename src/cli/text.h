#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/display.h"

// Lays out text for the terminal.
namespace tabmlp::cli {

// The number of terminal columns that printable text takes up.
std::size_t display_width(std::string_view text);

// Formats a duration as "0.40 s", "3 min" or "1.7 h".
std::string duration_text(double seconds);

// Breaks ASCII text at spaces.
std::string wrapped(std::string_view text, std::size_t width);

// Lays out rows in columns, with control characters escaped. `sides` has '<' (left) or '>' (right)
// for each column, and its last character also applies to any further columns.
using Grid = std::vector<std::vector<std::string>>;
std::string aligned(Grid rows, std::string_view sides);

}  // namespace tabmlp::cli
