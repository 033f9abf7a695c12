#include "table/scanner.h"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

namespace tabmlp {
namespace {

constexpr std::size_t kNone = std::string_view::npos;
constexpr std::uint64_t kOnes = 0x0101010101010101;

bool is_line_end(char c) { return c == '\n' || c == '\r'; }
bool is_blank(char c) { return c == ' ' || c == '\t'; }
bool is_padding(char c, char delimiter) { return is_blank(c) && c != delimiter; }
bool ends_field(char c, char delimiter) {
  return c == delimiter || is_line_end(c) || (delimiter == ' ' && c == '\t');
}

std::size_t field_end(std::string_view text, std::size_t at, char delimiter) {
  while (at < text.size() && !ends_field(text[at], delimiter)) ++at;
  return at;
}

// Compares eight bytes at once. It sets the top bit of each byte that is below `limit`, which is at
// most 128.
std::uint64_t bytes_below(std::uint64_t bytes, unsigned limit) {
  constexpr std::uint64_t kLow = kOnes * 0x7F;
  return ~(((bytes & kLow) + (kOnes * (0x80 - limit))) | bytes | kLow);
}

// Where a quoted field closes. `ends_field` is false if more text follows the closing quote.
struct Closing {
  std::size_t quote;  // kNone if there is none
  std::size_t next;   // past the padding that follows it
  bool ends_field;
};

Closing find_closing(std::string_view text, std::size_t opening, char delimiter) {
  std::size_t quote = text.find('"', opening + 1);
  while (quote != kNone && quote + 1 < text.size() && text[quote + 1] == '"') {
    quote = text.find('"', quote + 2);
  }
  if (quote == kNone) return {kNone, text.size(), false};
  std::size_t next = quote + 1;
  while (next < text.size() && delimiter != ' ' && is_padding(text[next], delimiter)) ++next;
  return {quote, next, next == text.size() || ends_field(text[next], delimiter)};
}

bool starts_field(std::string_view text, std::size_t at, char delimiter) {
  while (at > 0 && delimiter != ' ' && is_padding(text[at - 1], delimiter)) --at;
  return at == 0 || ends_field(text[at - 1], delimiter);
}

}  // namespace

std::size_t count_line_ends(std::string_view text) {
  std::size_t count = 0;
  char previous = 0;
  for (const char c : text) {
    count += c == '\r' || (c == '\n' && previous != '\r') ? 1 : 0;
    previous = c;
  }
  return count;
}

std::string_view Scanner::unescape(std::string_view quoted) {
  if (quoted.find('"') == kNone) return quoted;
  std::string& text = unescaped_.emplace_front();
  for (std::size_t i = 0; i < quoted.size(); i += quoted[i] == '"' ? 2 : 1) text += quoted[i];
  return text;
}

std::string_view Scanner::field(Record& record) {
  std::size_t start = at_;
  while (start < text_.size() && is_padding(text_[start], delimiter_)) ++start;
  if (start < text_.size() && text_[start] == '"') {
    const Closing closing = find_closing(text_, start, delimiter_);
    const std::string_view inside = text_.substr(start + 1, closing.quote - start - 1);
    if (closing.ends_field) {
      record.quoted = true;
      line_ += count_line_ends(inside);
      at_ = closing.next;
      return unescape(inside);
    }
    // A cell such as `"Hello" she said` is valid, but a quote that runs past its line is a mistake.
    record.unclosed |= closing.quote == kNone || inside.find_first_of("\r\n") != kNone;
  }
  std::size_t end = at_ = field_end(text_, start, delimiter_);
  while (end > start && is_blank(text_[end - 1])) --end;
  return {text_.data() + start, end - start};
}

// The fast path, for fields that end in a delimiter and have no quote, space or control character.
// It scans eight bytes at a time. Finding one field does not depend on the end of the one before,
// so the processor can overlap the work.
void Scanner::take_bare_fields(std::vector<std::string_view>& fields) {
  static_assert(std::endian::native == std::endian::little);
  const std::string_view text = text_;
  const std::uint64_t delimiters = kOnes * static_cast<unsigned char>(delimiter_);
  std::size_t start = at_;
  for (std::size_t at = start; at + 8 <= text.size(); at += 8) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, &text[at], 8);
    std::uint64_t ends = bytes_below(bytes ^ delimiters, 1);
    const std::uint64_t others = bytes_below(bytes, '"' + 1) & ~ends;
    for (ends &= (others - 1) & ~others; ends != 0; ends &= ends - 1) {
      const std::size_t end = at + (static_cast<std::size_t>(std::countr_zero(ends)) / 8);
      fields.emplace_back(&text[start], end - start);
      start = end + 1;
    }
    if (others != 0) break;
  }
  at_ = start;
}

bool Scanner::next(Record& record) {
  if (at_ == text_.size()) return false;
  const auto skip_spaces = [&] {
    while (at_ < text_.size() && is_blank(text_[at_])) ++at_;
  };
  record.fields.clear();
  record.offset = at_;
  record.line = line_;
  record.quoted = record.unclosed = false;
  if (delimiter_ == ' ') skip_spaces();
  for (;;) {
    if (delimiter_ != ' ') take_bare_fields(record.fields);
    record.fields.push_back(field(record));
    if (delimiter_ == ' ') skip_spaces();
    if (at_ == text_.size() || is_line_end(text_[at_])) break;
    if (delimiter_ != ' ') ++at_;
  }
  if (at_ < text_.size()) {
    at_ += text_.substr(at_, 2) == "\r\n" ? 2 : 1;
    ++line_;
  }
  const auto is_filled = [](std::string_view field) { return !field.empty(); };
  record.filled = static_cast<std::size_t>(std::ranges::count_if(record.fields, is_filled));
  record.extent = record.fields.size();
  while (record.extent > 0 && record.fields[record.extent - 1].empty()) --record.extent;
  return true;
}

bool Scanner::next_filled(Record& record) {
  while (next(record)) {
    if (!record.blank()) return true;
  }
  return false;
}

std::size_t whole_records(std::string_view text, char delimiter) {
  std::size_t whole = 0;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t quote = text.find('"', at);
    for (std::size_t end = quote == kNone ? text.size() : quote; end > at; --end) {
      // A CR at the very end may be half of a CRLF.
      if (text[end - 1] == '\n' || (text[end - 1] == '\r' && end < text.size())) {
        whole = end;
        break;
      }
    }
    if (quote == kNone) break;
    at = quote + 1;
    if (starts_field(text, quote, delimiter)) {
      const Closing closing = find_closing(text, quote, delimiter);
      if (closing.ends_field || closing.quote == kNone) at = closing.next;
    }
  }
  return whole;
}

}  // namespace tabmlp
