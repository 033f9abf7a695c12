#include "encode/terms.h"

#include <utf8proc.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <memory>

#include "base/fail.h"
#include "base/strings.h"
#include "encode/stop_words.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

const utf8proc_uint8_t* bytes_of(const char* text) {
  return reinterpret_cast<const utf8proc_uint8_t*>(text);
}

std::string normalised(std::string_view text, bool fold_case) {
  if (std::ranges::all_of(text, [](unsigned char c) { return c < 0x80; })) {
    std::string ascii(text);
    for (char& c : ascii) {
      if (fold_case && c >= 'A' && c <= 'Z') c += 'a' - 'A';
    }
    return ascii;
  }
  // IGNORE removes soft hyphens and joiners, which would otherwise cut words in two.
  const int flags = UTF8PROC_STABLE | UTF8PROC_COMPAT | UTF8PROC_COMPOSE | UTF8PROC_IGNORE |
                    (fold_case ? UTF8PROC_CASEFOLD : 0);
  utf8proc_uint8_t* mapped = nullptr;
  const auto size = utf8proc_map(bytes_of(text.data()), std::ssize(text), &mapped,
                                 static_cast<utf8proc_option_t>(flags));
  const std::unique_ptr<void, void (*)(void*)> owner(mapped, &std::free);
  if (size < 0) fail("cannot read a text: {}", utf8proc_errmsg(size));
  return {mapped, mapped + size};
}

bool is_word_character(utf8proc_int32_t c) {
  if (c < 0x80) return c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z');
  // In utf8proc, the categories of letters, marks and numbers have consecutive values.
  const utf8proc_category_t category = utf8proc_category(c);
  return category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
}

// Han characters and kana are written without spaces between words, so each counts as a token.
bool stands_alone(utf8proc_int32_t c) {
  return (c >= 0x3005 && c <= 0x30FF) || (c >= 0x31F0 && c <= 0x9FFF) ||
         (c >= 0xF900 && c <= 0xFAFF) || (c >= 0x20000 && c <= 0x3FFFF);
}

bool is_stop_word(std::string_view word) {
  static const TermSet stop_words = [] {
    TermSet words;
    for (const std::string& listed : split(kEnglishStopWords, ' ')) words.find_or_add(listed);
    return words;
  }();
  return stop_words.find(word) != TermSet::kAbsent;
}

}  // namespace

std::size_t TermSet::slot_of(std::string_view term) const {
  const std::size_t mask = slots_.size() - 1;
  std::size_t slot = std::hash<std::string_view>()(term) & mask;
  while (slots_[slot] != kAbsent && terms_[slots_[slot]] != term) slot = (slot + 1) & mask;
  return slot;
}

std::uint32_t TermSet::find_or_add(std::string_view term) {
  const std::size_t slot = slot_of(term);
  if (slots_[slot] != kAbsent) return slots_[slot];
  const auto added = static_cast<std::uint32_t>(terms_.size());
  slots_[slot] = added;
  terms_.emplace_back(term);
  if (2 * terms_.size() > slots_.size()) {
    slots_.assign(2 * slots_.size(), kAbsent);
    for (std::uint32_t i = 0; i <= added; ++i) slots_[slot_of(terms_[i])] = i;
  }
  return added;
}

Tokens::Tokens(std::string_view text, bool fold_case, bool drop_stop_words) {
  const std::string normal = normalised(text, fold_case);
  joined_.reserve(normal.size() + 1);
  const auto add = [&](std::size_t begin, std::size_t end) {
    const std::string_view token(&normal[begin], end - begin);
    if (drop_stop_words && is_stop_word(token)) return;
    joined_.append(token).push_back(' ');
    starts_.push_back(joined_.size());
  };
  std::size_t begin = 0;   // Where the present word starts, in bytes.
  std::size_t length = 0;  // Its length so far, in characters.
  for (std::size_t at = 0, next = 0; at < normal.size(); at = next) {
    utf8proc_int32_t c = static_cast<unsigned char>(normal[at]);
    next = at + (c < 0x80 ? 1 : utf8proc_iterate(bytes_of(&normal[at]), -1, &c));
    const bool in_word = is_word_character(c);
    if (in_word && !stands_alone(c)) {
      ++length;
      continue;
    }
    if (length > 1) add(begin, at);
    if (in_word) add(at, next);
    begin = next;
    length = 0;
  }
  if (length > 1) add(begin, normal.size());
}

void Tokens::for_each_stem(const std::function<void(std::string_view)>& visit) const {
  constexpr int kCharacters = 5;
  for_each_term(1, [&](std::string_view token) {
    std::string_view rest = token;
    for (int taken = 0; taken < kCharacters; ++taken) {
      if (rest.empty()) return;
      take_character(rest);
    }
    visit(std::string(token.substr(0, token.size() - rest.size())) + '-');
  });
}

}  // namespace tabmlp
