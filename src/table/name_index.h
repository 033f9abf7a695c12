#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "table/unicode.h"

// Looks up columns by name.
namespace tabmlp {

// Finds a column's position by its name. Tables and schemas both use this, so a name means the same
// column to each.
class NameIndex {
 public:
  // Adds the next column. Returns false if an earlier one has the same name.
  bool add(std::string_view name) {
    const std::size_t position = size_++;
    const auto [entry, is_new] = folded_.emplace(fold(name), position);
    if (!is_new) entry->second.reset();
    return exact_.emplace(tidy(name), position).second;
  }

  // The column of this name, or else the only one whose name differs just in letter case.
  [[nodiscard]] std::optional<std::size_t> find(std::string_view name) const {
    if (const auto exact = exact_.find(tidy(name)); exact != exact_.end()) return exact->second;
    const auto folded = folded_.find(fold(name));
    return folded != folded_.end() ? folded->second : std::nullopt;
  }

 private:
  std::size_t size_ = 0;
  std::unordered_map<std::string, std::size_t> exact_;
  // A folded name that several columns have maps to no position.
  std::unordered_map<std::string, std::optional<std::size_t>> folded_;
};

}  // namespace tabmlp
