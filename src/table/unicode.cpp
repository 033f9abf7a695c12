#include "table/unicode.h"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>

namespace tabmlp {
namespace {

const utf8proc_uint8_t* bytes_of(std::string_view text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text.data());
}

bool is_space(int c) {
  return c == ' ' || (c >= '\t' && c <= '\r') ||
         (c >= 0x80 && utf8proc_category(c) == UTF8PROC_CATEGORY_ZS);
}

// Zero-width spaces and byte-order marks, which pasting and joining files leave behind.
bool is_invisible(int c) { return c == 0x200B || c == 0xFEFF; }

std::string single_spaced(std::string_view text) {
  std::string result;
  bool space = false;
  while (!text.empty()) {
    const char* start = text.data();
    const int c = take_character(text);
    if (is_space(c)) {
      space = !result.empty();
    } else if (!is_invisible(c)) {
      if (space) result += ' ';
      space = false;
      result.append(start, text.data());
    }
  }
  return result;
}

std::string normalised(std::string_view typed, bool fold_case) {
  std::string text = single_spaced(typed);
  if (std::ranges::all_of(text, is_ascii)) {
    for (char& c : text) c = fold_case && is_ascii_letter(c) ? static_cast<char>(c | 0x20) : c;
    return text;
  }
  const int flags = UTF8PROC_STABLE | UTF8PROC_COMPOSE | (fold_case ? UTF8PROC_CASEFOLD : 0);
  utf8proc_uint8_t* mapped = nullptr;
  const auto size = utf8proc_map(bytes_of(text), std::ssize(text), &mapped,
                                 static_cast<utf8proc_option_t>(flags));
  const std::unique_ptr<void, void (*)(void*)> owner(mapped, &std::free);
  if (size >= 0) text.assign(reinterpret_cast<char*>(mapped), static_cast<std::size_t>(size));
  return text;
}

}  // namespace

int take_character(std::string_view& text) {
  utf8proc_int32_t c = static_cast<unsigned char>(text[0]);
  const auto size = c < 0x80 ? 1 : utf8proc_iterate(bytes_of(text), std::ssize(text), &c);
  text.remove_prefix(size > 0 ? static_cast<std::size_t>(size) : 1);
  return size > 0 ? c : -1;
}

std::size_t find_invalid_byte(std::string_view text) {
  std::uint8_t seen = 0;  // without an early exit, this loop is vectorised
  for (const char c : text) seen |= static_cast<std::uint8_t>(c | (c - 1));
  if (seen < 0x80) return std::string_view::npos;
  for (std::string_view rest = text; !rest.empty();) {
    const std::size_t offset = text.size() - rest.size();
    if (take_character(rest) <= 0) return offset;
  }
  return std::string_view::npos;
}

bool is_currency_sign(int character) {
  return character > 0 && utf8proc_category(character) == UTF8PROC_CATEGORY_SC;
}

std::string tidy(std::string_view text) { return normalised(text, false); }
std::string fold(std::string_view text) { return normalised(text, true); }

std::string printable(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    const char* start = text.data();
    const int c = take_character(text);
    const bool reorders = (c >= 0x2028 && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
    if (c < 0x20 || c == 0x7F) {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(*start));
    } else if ((c >= 0x80 && c < 0xA0) || reorders) {
      result += fmt::format("\\u{:04x}", c);
    } else {
      result.append(start, text.data());
    }
  }
  return result;
}

std::string quote(std::string_view text) {
  constexpr int kLongest = 60;
  std::string_view rest = text;
  for (int i = 0; i < kLongest && !rest.empty(); ++i) take_character(rest);
  text.remove_suffix(rest.size());
  return fmt::format("'{}{}'", printable(text), rest.empty() ? "" : "...");
}

}  // namespace tabmlp
