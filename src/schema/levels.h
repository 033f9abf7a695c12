#pragma once

#include <optional>
#include <string>

#include "schema/raw_column.h"
#include "schema/values.h"

namespace tabmlp {

// The codes, keys and labels of a categorical, text or id column.
// `decimal` matters only to a cell such as 1,234.
Values read_levels(const RawColumn& raw, const ColumnSchema& column, char decimal);

// Two spellings of what may be one level.
struct Clash {
  std::string first, second;
  bool meaningful;  // so they are kept apart
};

// In a code as short as Aa or mM, letter case is likely to be the point. In a word it is a slip.
std::optional<Clash> find_case_clash(const RawColumn& raw);

// Whether every filled cell is true, false, 1 or 0.
bool holds_only_booleans(const RawColumn& raw);
Booleans booleans_of(const RawColumn& raw, const ColumnSchema& column);

// Records the type of a target's labels, and those that are classes of their own though another has
// the same value. Returns one such pair, whether it was kept apart or not.
std::optional<Clash> freeze_classes(const RawColumn& raw, ColumnSchema& column);

}  // namespace tabmlp
