#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "base/fail.h"
#include "base/strings.h"

// Declares an enum whose values convert to and from their names, in options and in files.
#define TABMLP_NAMED_ENUM(Type, ...) \
  enum class Type { __VA_ARGS__ };   \
  constexpr std::string_view names_of(Type /*any*/) { return #__VA_ARGS__; }

namespace tabmlp {

template <class Enum>
std::string name_of(Enum value) {
  return std::string(trim(split(names_of(value), ',').at(static_cast<std::size_t>(value))));
}

template <class Enum>
Enum from_name(std::string_view name) {
  const auto names = split(names_of(Enum{}), ',');
  const auto found = std::ranges::find(names, name, trim);
  if (found == names.end()) fail("'{}' is not one of {}", name, names_of(Enum{}));
  return static_cast<Enum>(found - names.begin());
}

}  // namespace tabmlp
