#include "train/warnings.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "base/fail.h"
#include "base/statistics.h"

namespace tabmlp {
namespace {

constexpr std::size_t kRowsForLeaks = 1000;
constexpr std::size_t kFewestPairs = 30;
constexpr double kLeakingShare = 0.02;  // of the target's variation, left unexplained
constexpr double kNotableDuplicates = 0.01;

// Class indices, or mid-ranks so that outliers and the link's shape do not matter.
std::vector<double> comparable_targets(const Problem& problem, RowSpan rows) {
  std::vector<double> targets;
  for (const std::uint32_t row : rows) targets.push_back(*problem.truth.actual[row]);
  if (problem.target.is_classes()) return targets;
  std::vector<double> sorted = targets;
  std::ranges::sort(sorted);
  for (double& target : targets) {
    const auto [first, last] = std::ranges::equal_range(sorted, target);
    target = static_cast<double>((first - sorted.begin()) + (last - sorted.begin()));
  }
  return targets;
}

// Rows that are neighbours in a leaking column have nearly the same target, whereas `rows`, which
// are shuffled, show how far apart targets usually are.
bool gives_away(const Values& column, RowSpan rows, std::span<const double> targets, bool classes) {
  std::vector<std::pair<double, std::size_t>> order;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double value = column.codes.empty() ? column.numbers[rows[i]] : column.codes[rows[i]];
    order.emplace_back(std::isnan(value) ? -HUGE_VAL : value, i);
  }
  std::ranges::sort(order);
  const auto distance = [&](std::size_t a, std::size_t b) {
    const double difference = targets[a] - targets[b];
    return classes ? (difference != 0 ? 1.0 : 0.0) : difference * difference;
  };
  double usual = 0;
  double neighbouring = 0;
  std::size_t pairs = 0;
  std::size_t differing = 0;
  for (std::size_t i = 1; i < order.size(); ++i) {
    if (!column.codes.empty() && order[i - 1].first != order[i].first) continue;
    ++pairs;
    differing += targets[i - 1] != targets[i] ? 1 : 0;
    usual += distance(i - 1, i);
    neighbouring += distance(order[i - 1].second, order[i].second);
  }
  // A threshold that parts two classes perfectly still leaves one pair astride it.
  if (classes && column.codes.empty()) neighbouring -= 1;
  return pairs >= std::max(kFewestPairs, rows.size() / 2) && differing >= kFewestPairs / 2 &&
         neighbouring < kLeakingShare * usual;
}

std::uint64_t hash_row(const Problem& problem, std::uint32_t row) {
  std::uint64_t hash = 0;
  const auto add = [&](auto value) {
    hash = (std::rotl(hash, 23) ^ std::bit_cast<std::uint32_t>(value)) * kGoldenRatio;
  };
  const auto add_row = [&](const auto& matrix) { std::for_each_n(matrix[row], matrix.width, add); };
  const Inputs& inputs = problem.inputs;
  add_row(inputs.dense);
  add_row(inputs.levels);
  add_row(problem.targets.values);
  if (inputs.sparse.entries.empty()) return hash;
  for (const auto& [index, value] : inputs.sparse[row]) {
    add(index);
    add(value);
  }
  return hash;
}

}  // namespace

void warn_of_leaks(const Problem& problem, std::span<const Values> columns, Team& team,
                   const Context& context) {
  Rows rows = sample_rows(problem.training, kRowsForLeaks);
  Random(0).shuffle(std::span(rows));
  const std::vector<double> targets = comparable_targets(problem, rows);
  std::vector<char> leaks(columns.size());
  team.run(columns.size(), [&](std::size_t column, int /*thread*/) {
    leaks[column] = gives_away(columns[column], rows, targets, problem.target.is_classes()) ? 1 : 0;
  });
  const auto features = problem.schema.with_role(Role::feature);
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (leaks[column] == 0) continue;
    context.warn(
        fmt::format("'{0}' alone almost gives the target away. If it is not known before "
                    "the target is, that is a leak: use --ignore \"{0}\"",
                    features[column]->name));
  }
}

void warn_of_duplicates(const Problem& problem, const Context& context) {
  if (problem.method.empty()) return;
  // Rows are duplicates across a split if they are alike and do not all validate together.
  constexpr std::size_t kOnlyTrains = -1;
  std::vector<std::size_t> sides(problem.inputs.rows, kOnlyTrains);
  std::size_t validated = problem.held_out.size();
  for (const std::uint32_t row : problem.held_out) sides[row] = 0;
  for (std::size_t fold = 0; problem.held_out.empty() && fold < problem.splits.size(); ++fold) {
    for (const std::uint32_t row : problem.splits[fold].valid) sides[row] = fold;
    validated += problem.splits[fold].valid.size();
  }
  std::vector<std::pair<std::uint64_t, std::size_t>> rows;
  for (const Rows* part : {&problem.training, &problem.held_out}) {
    for (const std::uint32_t row : *part) rows.emplace_back(hash_row(problem, row), sides[row]);
  }
  std::ranges::sort(rows);

  std::size_t duplicates = 0;
  for (auto run = rows.begin(), end = run; run != rows.end(); run = end) {
    end = std::find_if(run, rows.end(), [&](const auto& row) { return row.first != run->first; });
    if (run->second == end[-1].second) continue;
    duplicates +=
        std::count_if(run, end, [](const auto& row) { return row.second != kOnlyTrains; });
  }
  if (static_cast<double>(duplicates) < kNotableDuplicates * static_cast<double>(validated)) return;
  context.warn(fmt::format(
      "{} of the {} validation rows have a duplicate among their training rows. Unless "
      "new "
      "rows repeat old ones as often, the score is too good: remove them, or use --group",
      duplicates, validated));
}

}  // namespace tabmlp
