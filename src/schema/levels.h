#pragma once

#include <optional>
#include <string>

#include "schema/raw_column.h"
#include "schema/values.h"

// Reads a column as categories. A level is one category, and its key is the normalised text that
// all its spellings have in common, so that 1 and 1.0, or Red and red, are one level.
namespace tabmlp {

// Reads a categorical, text or id column. `decimal` matters only to a cell such as 1,234.
Values read_levels(const RawColumn& raw, const ColumnSchema& column, char decimal);

// Two spellings of what may be one level.
struct Clash {
  std::string first, second;
  bool meaningful;  // if true, they are different levels
};

// Finds two spellings that differ only in letter case. In a code as short as Aa or mM the case is
// probably meaningful, while in a word it is a typing error.
std::optional<Clash> find_case_clash(const RawColumn& raw);

// Whether every filled cell is true, false, 1 or 0.
bool holds_only_booleans(const RawColumn& raw);
Booleans booleans_of(const RawColumn& raw, const ColumnSchema& column);

// Records the type of a target's labels, and the labels that are separate classes although they
// have the same value, as 250.1 and 250.10 may be. Returns one pair with the same value, whether it
// was kept apart or merged.
std::optional<Clash> freeze_classes(const RawColumn& raw, ColumnSchema& column);

}  // namespace tabmlp
