#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "base/fail.h"
#include "base/strings.h"

// Gives an enum's values the names that they have in options and in files, as in
//
//   TABMLP_ENUM_NAMES(Task, {regression, "regression"}, {classification, "classification"})
//
// The names are spelled out so that renaming or reordering the values cannot change a file.
#define TABMLP_ENUM_NAMES(Type, ...)                                        \
  constexpr auto names_of(Type /*any*/) {                                   \
    using enum Type;                                                        \
    return std::to_array<std::pair<Type, std::string_view>>({__VA_ARGS__}); \
  }

namespace tabmlp {

template <class Enum>
std::string name_of(Enum value) {
  for (const auto& [named, name] : names_of(value)) {
    if (named == value) return std::string(name);
  }
  fail("the value {} has no name", static_cast<int>(value));
}

template <class Enum>
Enum from_name(std::string_view wanted) {
  for (const auto& [value, name] : names_of(Enum{})) {
    if (name == wanted) return value;
  }
  fail("the name '{}' is not known here", wanted);
}

}  // namespace tabmlp
