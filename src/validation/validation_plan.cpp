#include "validation/validation_plan.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/fail.h"
#include "base/random.h"
#include "options/resolve.h"
#include "table/unicode.h"
#include "validation/repeated_ids.h"

namespace tabmlp {
namespace {

constexpr int kDefaultFolds = 5;
constexpr double kDefaultHoldout = 0.2;
// With fewer rows, validation says nothing and costs much, so it happens only when asked for.
constexpr std::size_t kFewestRowsToValidate = 10;
// Tuned members on all rows, which regain some of what averaging over folds gives.
constexpr int kRefits = 3;
constexpr double kInnerFoldShare = 0.25;

template <class T>
std::vector<T> pick(const std::vector<T>& values, const Rows& rows) {
  std::vector<T> picked;
  picked.reserve(values.empty() ? 0 : rows.size());
  for (std::size_t i = 0; !values.empty() && i < rows.size(); ++i)
    picked.push_back(values[rows[i]]);
  return picked;
}

// From places among `rows` to rows of the table.
std::vector<Split> renumber(std::vector<Split> splits, const Rows& rows) {
  for (Split& split : splits) split = {pick(rows, split.train), pick(rows, split.valid)};
  return splits;
}

template <class Make>
std::vector<Split> split_subset(const Splitter& splitter, const Rows& rows, const Make& make) {
  const auto strata = pick(splitter.strata, rows);
  const auto groups = pick(splitter.groups, rows);
  const auto times = pick(splitter.times, rows);
  const auto split_keys = pick(splitter.split_keys, rows);
  return renumber(make({rows.size(), strata, groups, times, splitter.seed, split_keys}), rows);
}

Values read_column(const Table& table, const Schema& schema, const std::string& name,
                   const Context& context) {
  const ColumnSchema* column = &schema.column(name);
  return std::move(read_values(table, schema, {&column, 1}, 1, context)[0]);
}

std::vector<Split> make_member_folds(const Dataset& dataset, const Table& table, const Rows& rows,
                                     const Context& context) {
  const Options& options = dataset.options;
  if (options.fold_column) {
    const Values folds = read_column(table, dataset.schema, *options.fold_column, context);
    return renumber(folds_from_codes(pick(folds.codes, rows)), rows);
  }
  const auto asked = static_cast<std::size_t>(options.folds.value_or(kDefaultFolds));
  std::vector<Split> folds = dataset.splitter.folds(rows, static_cast<int>(asked));
  if (folds.size() < asked) {
    context.notice(
        fmt::format("the rows allow only {}, not {}", counted(folds.size(), "fold"), asked));
  }
  return folds;
}

std::string describe(const Dataset& dataset, std::size_t folds) {
  const Options& options = dataset.options;
  std::string method = options.fold_column
                           ? fmt::format("{} from {}", counted(folds, "fold"), *options.fold_column)
                       : options.folds   ? counted(folds, "fold")
                       : options.holdout ? fmt::format("{:g}% held out", 100 * *options.holdout)
                                         : "validation file";
  if (!options.folds && !options.holdout) return method;
  if (!dataset.group_columns.empty())
    method += ", grouped by " + join(dataset.group_columns, " and ");
  if (options.time) method += fmt::format(", forward in {}", *options.time);
  return method;
}

// Whether validation rows choose an epoch, a rate or a blend.
bool validation_decides(const Options& options) {
  if (family_of(options) == Family::tuned) return true;
  return options.monitor != "training_loss" &&
         (options.patience || *options.restore_best || options.schedule == "plateau");
}

void add_inner_fold(Dataset& dataset) {
  try {
    Split inner = dataset.splitter.holdout(dataset.splits[0].train, kInnerFoldShare);
    dataset.splits.insert(dataset.splits.begin(), std::move(inner));
    dataset.has_inner_fold = true;
  } catch (const Error&) {
    // Rows of one moment cannot be split, and the first fold then trains to its last epoch.
  }
}

}  // namespace

std::vector<Split> Splitter::folds(const Rows& rows, int count) const {
  return split_subset(*this, rows,
                      [&](const SplitRules& rules) { return make_folds(rules, count); });
}

Split Splitter::holdout(const Rows& rows, double share) const {
  return split_subset(*this, rows, [&](const SplitRules& rules) {
    return std::vector{make_holdout(rules, share)};
  })[0];
}

std::vector<std::string> choose_group_columns(const Table& table, const Schema& schema,
                                              const Options& options, bool has_valid_table,
                                              const Context& context) {
  if (options.group) return {*options.group};
  const auto repeated = has_valid_table ? std::nullopt : find_repeated_ids(table, schema, options);
  if (!repeated) return {};
  context.notice(repeated->message);
  return repeated->columns;
}

Splitter make_splitter(const Table& table, const TargetColumns& target_columns,
                       std::span<const double> keys, const Dataset& dataset) {
  const Options& options = dataset.options;
  const Values& target = target_columns.targets[0];
  Splitter splitter;
  splitter.seed = static_cast<std::uint64_t>(*options.seed);
  splitter.strata = target.numbers;
  splitter.strata.insert(splitter.strata.end(), target.codes.begin(), target.codes.end());
  // Rows that have only some other target make a stratum of their own.
  std::ranges::replace_if(
      splitter.strata, [](double y) { return std::isnan(y); }, -HUGE_VAL);
  // A sample is of the least keys, so a key cannot be its own lot.
  for (const double key : keys)
    splitter.split_keys.push_back(Random(std::bit_cast<std::uint64_t>(key)).uniform());
  if (!dataset.group_columns.empty()) {
    Values groups = read_groups(table, dataset.schema, dataset.group_columns);
    for (std::size_t row = 0; row < keys.size(); ++row) {
      if (groups.codes[row] < 0) continue;
      const std::uint64_t hash = std::hash<std::string>()(groups.keys[groups.codes[row]]);
      splitter.split_keys[row] = Random(derive_seed(splitter.seed, hash)).uniform();
    }
    auto next = static_cast<std::int32_t>(groups.keys.size());
    for (std::int32_t& group : groups.codes) group = group < 0 ? next++ : group;  // a gap is alone
    splitter.groups = std::move(groups.codes);
  }
  if (options.time) {
    // The column is also a feature, and what is odd in it gets reported as such.
    splitter.times = read_column(table, dataset.schema, *options.time, {}).numbers;
    for (const std::uint32_t row : target_columns.rows) {
      if (!std::isnan(splitter.times[row])) continue;
      fail("{}, {}, column '{}': --time needs a date or number in every row", table.source(),
           table.place(row), *options.time);
    }
  }
  return splitter;
}

Rows hold_out(Dataset& dataset, const Rows& rows, bool has_valid_table, const Context& context) {
  Options& options = dataset.options;
  const bool chosen = options.folds || options.holdout || options.fold_column;
  if (has_valid_table) {
    if (chosen) fail<UsageError>("a validation table takes the place of folds and a hold-out");
    return rows;
  }
  if (!chosen && rows.size() < kFewestRowsToValidate) {
    context.notice(
        fmt::format("{} rows are too few to validate on, so all of them train", rows.size()));
    options.holdout = 0;
  } else if (!chosen && family_of(options) == Family::tuned) {
    options.folds = kDefaultFolds;
  } else if (!chosen) {
    options.holdout = kDefaultHoldout;
  }
  if (options.holdout.value_or(0) == 0) return rows;
  Split split = dataset.splitter.holdout(rows, *options.holdout);
  dataset.held_out = std::move(split.valid);
  return std::move(split.train);
}

// Tuned presets choose epochs, temperatures and shares on folds of their own training rows,
// whatever the validation, so held-out rows choose nothing.
void plan_splits(Dataset& dataset, const Table& table, const Rows& candidates,
                 const std::vector<bool>& dropped, const Context& context) {
  const Options& options = dataset.options;
  const bool tuned = family_of(options) == Family::tuned;
  const bool unvalidated = options.holdout == 0.0;
  std::vector<Split>& splits = dataset.splits;
  if (options.folds || options.fold_column ||
      (tuned && candidates.size() >= kFewestRowsToValidate)) {
    splits = make_member_folds(dataset, table, candidates, context);
  }
  if (options.time && options.group) {
    context.notice(
        fmt::format("with --time and --group, later rows are scored by networks that saw no row of "
                    "their {}; to "
                    "score the future of known series, drop --group",
                    quote(*options.group)));
  }
  if (!unvalidated) dataset.method = describe(dataset, splits.size());

  for (Split& split : splits) {
    std::erase_if(split.train, [&](std::uint32_t row) { return dropped[row]; });
    if (split.train.empty())
      fail("a fold has no row left to train on; use fewer folds or more rows");
  }
  const bool forward = options.time && !options.fold_column;
  if (forward && !splits.empty() && validation_decides(options)) add_inner_fold(dataset);
  if (splits.empty() && !tuned) {
    splits.push_back({dataset.training, dataset.held_out});
  } else if (splits.empty() || unvalidated || forward) {
    // No fold forward in time trains on the latest rows, which matter most.
    splits.insert(splits.end(), tuned ? kRefits : 1, {dataset.training, {}});
  }
}

}  // namespace tabmlp
