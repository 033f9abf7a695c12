#include "validation/duplicates.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "base/random.h"
#include "schema/rows.h"
#include "table/cells.h"

namespace tabmlp {
namespace {

// Duplicates matter if they are at least this fraction of the validation rows.
constexpr double kNotableFraction = 0.02;
// A conflict is a row with another's features but not its target. With more than this many for each
// duplicate, the duplicates are taken for coincidences.
constexpr double kMostConflicts = 0.1;
// A row's "side" is the fold that validates it, 0 if it is held out, or this if it only trains.
constexpr std::uint32_t kOnlyTrains = -1;

using Hashes = std::vector<std::uint64_t>;

void mix(std::uint64_t& hash, std::uint64_t bits) {
  hash = (std::rotl(hash, 23) ^ bits) * kGoldenRatio;
}

// Appends a hash of each cell. It depends only on the cell's value, so two tables can be compared.
void add_cell_hashes(const Values& column, Hashes& cells) {
  Hashes of_code = {0};
  for (const std::string& key : column.keys) of_code.push_back(std::hash<std::string>()(key));
  for (const std::int32_t code : column.codes) cells.push_back(of_code[code + 1]);
  for (std::size_t row = 0; row < column.numbers.size(); ++row) {
    std::uint64_t hash = std::bit_cast<std::uint64_t>(sort_key(column, row));
    if (const auto& matrix = column.matrix) {
      const auto matrix_row = static_cast<std::size_t>(column.numbers[row]);
      hash = 0;
      for (std::size_t at = matrix->starts[matrix_row]; at < matrix->starts[matrix_row + 1]; ++at) {
        mix(hash, matrix->indices[at]);
        mix(hash, std::bit_cast<std::uint32_t>(matrix->values[at]));
      }
    }
    cells.push_back(scramble(hash));
  }
}

// Counts the validation rows whose hash also occurs on another side.
double count_across(const ValidationPlan& plan, const Hashes& hashes,
                    std::span<const std::uint32_t> sides) {
  std::vector<std::pair<std::uint64_t, std::uint32_t>> rows;
  for (const Rows* part : {&plan.training, &plan.held_out}) {
    for (const std::uint32_t row : *part) rows.emplace_back(hashes[row], sides[row]);
  }
  std::ranges::sort(rows);
  std::ptrdiff_t count = 0;
  for (auto run = rows.begin(), end = run; run != rows.end(); run = end) {
    end = std::find_if(run, rows.end(), [&](const auto& row) { return row.first != run->first; });
    if (run->second == end[-1].second) continue;
    count += std::count_if(run, end, [](const auto& row) { return row.second != kOnlyTrains; });
  }
  return static_cast<double>(count);
}

// Returns a hash of each row's features. With `shuffled`, each column is first shuffled on its own,
// which shows how many rows would be equal by chance.
Hashes hash_rows(std::size_t rows, std::span<const Values> features,
                 std::span<const Values> valid_features, bool shuffled) {
  Hashes hashes(rows);
  Hashes cells;
  for (std::size_t column = 0; column < features.size(); ++column) {
    cells.clear();
    add_cell_hashes(features[column], cells);
    if (!valid_features.empty()) add_cell_hashes(valid_features[column], cells);
    if (shuffled) Random(column).shuffle(std::span(cells));
    for (std::size_t row = 0; row < rows; ++row) mix(hashes[row], cells[row]);
  }
  return hashes;
}

}  // namespace

std::optional<std::string> duplicates_warning(const ValidationPlan& plan, const Labels& labels,
                                              std::span<const Values> features,
                                              std::span<const Values> valid_features) {
  if (plan.method.empty()) return std::nullopt;
  const std::size_t rows = labels.rows();
  std::vector<std::uint32_t> sides(rows, kOnlyTrains);
  for (const std::uint32_t row : plan.held_out) sides[row] = 0;
  for (std::uint32_t fold = 0; fold < plan.folds.size(); ++fold) {
    if (!plan.held_out.empty() || plan.folds[fold].role != FoldRole::validation) continue;
    for (const std::uint32_t row : plan.folds[fold].valid) sides[row] = fold;
  }
  const auto validated = static_cast<double>(rows - std::ranges::count(sides, kOnlyTrains));

  const Hashes of_features = hash_rows(rows, features, valid_features, false);
  Hashes with_targets = of_features;
  const Matrix<double>& actual = labels.actual;
  for (std::size_t at = 0; at < actual.values.size(); ++at) {
    mix(with_targets[at / actual.width], scramble(std::bit_cast<std::uint64_t>(actual.values[at])));
  }
  const double duplicates = count_across(plan, with_targets, sides);
  if (duplicates < kNotableFraction * validated) return std::nullopt;
  // If there are only a few columns with few values, rows are often equal without being copies, and
  // new rows will be too, so the score is fair. Two signs of that are tested: many conflicts, and
  // nearly as many equal rows after shuffling.
  const double conflicts = count_across(plan, of_features, sides) - duplicates;
  if (conflicts > kMostConflicts * duplicates) return std::nullopt;
  const double by_chance =
      count_across(plan, hash_rows(rows, features, valid_features, true), sides);
  if (duplicates - by_chance < std::max(kNotableFraction * validated, by_chance / 2))
    return std::nullopt;
  return fmt::format(
      "{} of the {} validation rows have a duplicate among their training rows. Unless new rows "
      "repeat old ones as often, the score is too good: remove them, or use --group",
      duplicates, validated);
}

}  // namespace tabmlp
