#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "metrics/labels.h"
#include "validation/splits.h"

// Reads the strata, groups and times of a table, so that its rows can be split by splits.h.
namespace tabmlp {

// Splits any subset of a table's rows under the user's rules. The vectors are those of SplitRules,
// for every row of the table.
struct Splitter {
  std::vector<double> strata{};
  std::vector<std::int32_t> groups{};
  std::vector<double> times{};
  std::vector<double> split_keys{};
  std::uint64_t seed = 0;

  [[nodiscard]] std::vector<Split> folds(const Rows& rows, int count) const;
  [[nodiscard]] Split holdout(const Rows& rows, double fraction) const;
};

// Rows that are equal in `group_columns` stay together. `row_keys` is empty, or has a random number
// for each row that identifies it, from which the split keys are derived.
Splitter make_splitter(const Table& table, const Schema& schema, const Options& options,
                       const TargetColumns& target_columns,
                       std::span<const std::string> group_columns,
                       std::span<const double> row_keys);

}  // namespace tabmlp
