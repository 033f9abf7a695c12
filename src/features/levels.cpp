#include "features/levels.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <unordered_map>

#include "features/numbers.h"
#include "table/spelling.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

// Numbers sort by value, and before words.
struct Key {
  double number = HUGE_VAL;
  std::string text;

  bool operator<(const Key& other) const {
    return std::tie(number, text) < std::tie(other.number, other.text);
  }
};

// `decimal` matters only to a cell such as 1,234.
Key key_of(const std::string& text, const ColumnSchema& column, char decimal) {
  if (column.type == ColumnType::text || column.type == ColumnType::id) return {.text = text};
  if (const auto quantity = parse_quantity(text); quantity && quantity->unit.empty()) {
    const double value = quantity->value(quantity->ambiguous() ? decimal : quantity->decimal());
    // Long codes have more digits than a double.
    if (std::abs(value) >= 1e15 && std::all_of(text.begin() + 1, text.end(), is_digit)) {
      return {value, text.substr(text.find_first_not_of("+0"))};
    }
    if (std::abs(value) >= 1e15 && std::abs(value) < 1e21) {
      return {value, fmt::format("{:.0f}", value)};
    }
    if (std::isfinite(value)) return {value, fmt::format("{}", value + 0.0)};
  }
  return {.text = column.match_case ? text : fold(text)};
}

}  // namespace

Values read_levels(const RawColumn& raw, const ColumnSchema& column) {
  Spellings spellings(raw);
  const char decimal = column.type == ColumnType::categorical ? Numbers(raw, column).decimal : '.';
  std::vector<std::string> texts;
  std::vector<Key> keys;
  for (const Cell cell : spellings.cells) {
    keys.push_back(key_of(texts.emplace_back(raw.text(cell)), column, decimal));
  }
  // Spellings that tidying made equal count as one.
  if (column.type == ColumnType::categorical) {
    std::unordered_map<std::string_view, std::size_t> totals;
    for (std::size_t i = 0; i < texts.size(); ++i) totals[texts[i]] += spellings.counts[i];
    for (std::size_t i = 0; i < texts.size(); ++i) spellings.counts[i] = totals[texts[i]];
  }
  // Among a key's spellings the commonest comes first, and becomes its label.
  std::vector<std::size_t> order(keys.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, [&](std::size_t a, std::size_t b) {
    if (keys[a].text != keys[b].text) return keys[a] < keys[b];
    return std::tie(spellings.counts[b], texts[a]) < std::tie(spellings.counts[a], texts[b]);
  });

  Values values;
  std::vector<std::int32_t> code_of(keys.size());
  for (const std::size_t i : order) {
    if (values.keys.empty() || values.keys.back() != keys[i].text) {
      values.keys.push_back(std::move(keys[i].text));
      values.labels.push_back(std::move(texts[i]));
    }
    code_of[i] = static_cast<std::int32_t>(values.keys.size()) - 1;
  }
  values.codes = std::move(spellings.codes);
  for (std::int32_t& code : values.codes) code = code < 0 ? code : code_of[code];
  return values;
}

std::optional<CaseClash> find_case_clash(const RawColumn& raw) {
  std::optional<CaseClash> clash;
  std::unordered_map<std::string, const std::string*> seen;
  for (std::size_t i = 1; i < raw.words.size(); ++i) {
    if (raw.counts[i] == 0) continue;
    const auto& [folded, first] = *seen.emplace(fold(raw.words[i]), &raw.words[i]).first;
    if (*first == raw.words[i]) continue;
    const bool is_word = folded.size() > 2 || folded == "no" || folded == "ok";
    // One clash of words shows that the column was typed carelessly.
    if (is_word) return CaseClash{*first, raw.words[i], false};
    if (!clash) clash = {*first, raw.words[i], true};
  }
  return clash;
}

std::string level_key(const ColumnSchema& column, std::string_view typed) {
  return key_of(tidy(typed), column, column.decimal == "," ? ',' : '.').text;
}

}  // namespace tabmlp
