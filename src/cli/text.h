#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/display.h"

namespace tabmlp::cli {

// The number of terminal columns that printable text takes up.
std::size_t display_width(std::string_view text);

// "0.4 s", "3 min", "1.5 h".
std::string duration_text(double seconds);

// Breaks ASCII text at spaces.
std::string wrapped(std::string_view text, std::size_t width);

// Lays out rows in columns, with control characters escaped. `sides` has '<' or '>' for each
// column's alignment, and its last serves any further columns.
using Grid = std::vector<std::vector<std::string>>;
std::string aligned(Grid rows, std::string_view sides);

}  // namespace tabmlp::cli
