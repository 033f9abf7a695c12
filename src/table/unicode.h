#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// UTF-8 text: validating it, normalising it for comparison, and making it safe to print.
namespace tabmlp {

inline constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_ascii_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
inline bool has_digit(std::string_view text) { return std::ranges::any_of(text, is_digit); }

// The offset of the first byte that is NUL or not UTF-8, or npos.
std::size_t find_invalid_byte(std::string_view text);

// Removes the first character of a non-empty text and returns its code point, or -1 for an invalid
// byte.
int take_character(std::string_view& text);

bool is_currency_sign(int character);

// Normalises text: accents are composed (NFC), the ends are trimmed, and each run of white space
// becomes one space. Text in this form is called tidy.
std::string tidy(std::string_view text);
// Tidies text and also folds letter case and compatibility forms, such as full-width letters
// (NFKC).
std::string fold(std::string_view text);

// Makes text safe for a terminal. Control characters and invalid bytes become escapes such as \x1b.
std::string printable(std::string_view text);
// Formats a cell or name for a message: printable, in quotes, and cut short if it is long.
std::string quote(std::string_view text);
std::vector<std::string> quote_each(std::vector<std::string> texts);

}  // namespace tabmlp
