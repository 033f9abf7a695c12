#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/matrix.h"

namespace tabmlp {

// What binds a split. Each span has one value a row, or is empty.
struct SplitRules {
  std::size_t rows = 0;
  std::span<const double> strata{};        // class indices or targets, to spread evenly
  std::span<const std::int32_t> groups{};  // rows of one group stay on one side
  std::span<const double> times{};         // every training row is earlier than every valid row
  std::uint64_t seed = 0;
  // Random numbers, equal within a group. Unless there are times, each split validates one range
  // of them, which lets rows that are not here be split alike. Strata then count for nothing.
  std::span<const double> split_keys{};
};

// `count` splits whose valid rows do not overlap; fewer if there are not enough rows, groups or
// times. Without times, every row is validated once. Throws if not even one split can be made.
std::vector<Split> make_folds(const SplitRules& rules, int count);

// One split that validates about `fraction` of the rows: the latest, if there are times.
Split make_holdout(const SplitRules& rules, double fraction);

// Given the part that each row falls in, validates the part `valid`. All others train or, if the
// parts go `forward` in time, only the earlier ones.
Split split_at(std::span<const int> parts, int valid, bool forward);

// Turns a split of places among `rows` into a split of those rows.
inline Split renumber(const Split& split, const Rows& rows) {
  return {take_rows(rows, split.train), take_rows(rows, split.valid)};
}

// One split for each distinct code in `folds`, in order. Rows with code -1 are never validated.
std::vector<Split> folds_from_codes(std::span<const std::int32_t> folds);

}  // namespace tabmlp
