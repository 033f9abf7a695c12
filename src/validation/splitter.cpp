#include "validation/splitter.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/fail.h"
#include "base/random.h"
#include "validation/repeated_ids.h"

namespace tabmlp {
namespace {

// Calls `make` with the rules for `rows` alone.
template <class Make>
auto split_subset(const Splitter& splitter, const Rows& rows, const Make& make) {
  const auto strata = take_rows(splitter.strata, rows);
  const auto groups = take_rows(splitter.groups, rows);
  const auto times = take_rows(splitter.times, rows);
  const auto split_keys = take_rows(splitter.split_keys, rows);
  return make({rows.size(), strata, groups, times, splitter.seed, split_keys});
}

}  // namespace

std::vector<Split> Splitter::folds(const Rows& rows, int count) const {
  auto splits =
      split_subset(*this, rows, [&](const SplitRules& rules) { return make_folds(rules, count); });
  for (Split& split : splits) split = renumber(split, rows);
  return splits;
}

Split Splitter::holdout(const Rows& rows, double fraction) const {
  const auto make = [&](const SplitRules& rules) { return make_holdout(rules, fraction); };
  return renumber(split_subset(*this, rows, make), rows);
}

Splitter make_splitter(const Table& table, const Schema& schema, const Options& options,
                       const TargetColumns& target_columns,
                       std::span<const std::string> group_columns,
                       std::span<const double> row_keys) {
  const Values& target = target_columns.targets[0];
  Splitter splitter{.strata = target.numbers, .seed = static_cast<std::uint64_t>(*options.seed)};
  splitter.strata.insert(splitter.strata.end(), target.codes.begin(), target.codes.end());
  // Rows that have only some other target make a stratum of their own.
  std::ranges::replace_if(
      splitter.strata, [](double y) { return std::isnan(y); }, -HUGE_VAL);
  // A sample holds the rows of the smallest keys. Splitting by ranges of the keys themselves would
  // put all of the sample in one fold, so they are hashed first.
  for (const double key : row_keys)
    splitter.split_keys.push_back(Random(std::bit_cast<std::uint64_t>(key)).uniform());
  if (!group_columns.empty()) {
    Values groups = read_groups(table, schema, group_columns);
    for (std::size_t row = 0; row < row_keys.size(); ++row) {
      if (groups.codes[row] < 0) continue;
      const std::uint64_t hash = std::hash<std::string>()(groups.keys[groups.codes[row]]);
      splitter.split_keys[row] = Random(derive_seed(splitter.seed, hash)).uniform();
    }
    // A row whose group is missing is a group of its own.
    auto next = static_cast<std::int32_t>(groups.keys.size());
    for (std::int32_t& group : groups.codes) group = group < 0 ? next++ : group;
    splitter.groups = std::move(groups.codes);
  }
  if (options.time) {
    // No notices are given here, since the column is read again as a feature.
    splitter.times = read_silently(table, schema, schema.column(*options.time)).numbers;
    for (const std::uint32_t row : target_columns.rows) {
      if (!std::isnan(splitter.times[row])) continue;
      fail("{}, {}, column '{}': --time needs a date or number in every row", table.source(),
           table.place(row), *options.time);
    }
  }
  return splitter;
}

}  // namespace tabmlp
