#pragma once

#include <cstddef>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Small helpers for strings and for the wording of messages.
namespace tabmlp {

std::vector<std::string> split(std::string_view text, char separator);
std::string join(std::span<const std::string> items, std::string_view separator);
// The first few items, as "a, b, c, d, e and 3 more".
std::string join_some(std::span<const std::string> items);
std::string_view trim(std::string_view text);

constexpr char ascii_lower(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
}
std::string ascii_lower(std::string_view text);
bool equals_ignoring_case(std::string_view a, std::string_view b);  // of ASCII letters only

// Removes the first of `prefixes` that `text` starts with, and returns whether there was one.
bool take_prefix(std::string_view& text, std::initializer_list<std::string_view> prefixes);

// A count with its noun, as in "1 row" and "2 rows".
std::string counted(std::size_t count, std::string_view noun);

// The candidate that `word` is most likely a misspelling of, or an empty string if none is close.
std::string closest_word(std::string_view word, std::span<const std::string> candidates);

}  // namespace tabmlp
