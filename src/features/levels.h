#pragma once

#include <optional>
#include <string>

#include "features/raw_column.h"
#include "features/values.h"

namespace tabmlp {

// The codes, keys and labels of a categorical, text or id column.
Values read_levels(const RawColumn& raw, const ColumnSchema& column);

// Two levels that differ only in letter case.
struct CaseClash {
  std::string first, second;
  // In a code as short as Aa or mM, case is likely to be the point. In a word it is a slip.
  bool meaningful;
};
std::optional<CaseClash> find_case_clash(const RawColumn& raw);

}  // namespace tabmlp
