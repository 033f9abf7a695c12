#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/matrix.h"

// Divides rows into training and validation rows, like scikit-learn's StratifiedKFold,
// StratifiedGroupKFold and TimeSeriesSplit. Rows are numbered from 0 here, and splitter.h applies
// these functions to a subset of a table.
namespace tabmlp {

// The constraints on a split. Each span has one value for each row, or is empty.
struct SplitRules {
  std::size_t rows = 0;
  std::span<const double> strata{};        // Classes or targets, to be spread evenly.
  std::span<const std::int32_t> groups{};  // The rows of a group stay on one side.
  std::span<const double> times{};         // Training rows are earlier than validation rows.
  std::uint64_t seed = 0;
  // A random number for each row, which is the same throughout a group. Unless there are times,
  // each split validates one range of these numbers, and strata are ignored. When the rows are a
  // sample, that lets the rest of the table be split in the same way, from its keys alone.
  std::span<const double> split_keys{};
};

// Returns `count` splits whose validation rows do not overlap, or fewer if there are not enough
// rows, groups or times. Without times, every row is validated once. Throws if no split can be
// made.
std::vector<Split> make_folds(const SplitRules& rules, int count);

// One split that validates about `fraction` of the rows: the latest, if there are times.
Split make_holdout(const SplitRules& rules, double fraction);

// `parts` says which part each row is in. The split validates the part `valid`, and trains on all
// others or, if the parts go `forward` in time, only on the earlier ones.
Split split_at(std::span<const int> parts, int valid, bool forward);

// Turns a split of indices into `rows` into a split of those rows.
inline Split renumber(const Split& split, const Rows& rows) {
  return {take_rows(rows, split.train), take_rows(rows, split.valid)};
}

// One split for each distinct code in `folds`, in order. Rows with code -1 are never validated.
std::vector<Split> folds_from_codes(std::span<const std::int32_t> folds);

}  // namespace tabmlp
