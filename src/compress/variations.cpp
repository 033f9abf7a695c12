#include "compress/variations.h"

#include <cmath>

#include "base/statistics.h"

namespace tabmlp {
namespace {

// This fraction of the cells that change become missing or unknown.
constexpr double kBlanked = 0.03;

// Up to this fraction they are copied. The rest move part of the way, if they are continuous.
constexpr double kCopied = 0.3;

struct Pairing {
  std::uint32_t row, other;
  double rate;  // The chance that a cell changes.
};

// Few distinct values may be codes or counts, and nothing lies between those.
bool has_few_values(const Values& column, RowSpan rows) {
  std::vector<double> values = take_rows(column.numbers, sample_rows(rows, 500));
  std::erase_if(values, [](double value) { return std::isnan(value); });
  sort_unique(values);
  return values.size() <= 12;
}

Values vary_column(const Values& column, RowSpan rows, std::span<const Pairing> pairings,
                   Random random) {
  Values varied{
      .numbers = {}, .codes = {}, .keys = column.keys, .labels = {}, .matrix = column.matrix};
  // Tidy text has no line break, so no encoder knows this level.
  if (!column.codes.empty()) varied.keys.emplace_back("\n");
  const bool continuous = column.codes.empty() && !column.matrix && !has_few_values(column, rows);

  for (const auto& [row, other, rate] : pairings) {
    const double draw = random.uniform() / rate;
    const bool blanked = draw < kBlanked && !column.matrix;
    const std::uint32_t source = draw < 1 ? other : row;
    if (!column.codes.empty()) {
      const auto unknown = static_cast<std::int32_t>(column.keys.size());
      varied.codes.push_back(!blanked ? column.codes[source] : draw < kBlanked / 2 ? -1 : unknown);
      continue;
    }
    double value = blanked ? kNoValue : column.numbers[source];
    if (continuous && draw < 1 && draw > kCopied && !std::isnan(column.numbers[row]))
      value = std::lerp(column.numbers[row], value, random.uniform());
    varied.numbers.push_back(value);
  }
  return varied;
}

}  // namespace

std::vector<Values> vary_rows(std::span<const Values> columns, RowSpan rows, std::size_t count,
                              std::uint64_t seed, ThreadPool& pool) {
  Random random(seed);
  std::vector<Pairing> pairings;
  const Rows sample = sample_rows(rows, count, seed);
  for (std::size_t i = 0; i < count; ++i) {
    // Each row comes once as it is, and then with changes, of which small ones are the commonest.
    const double rate = i < sample.size() ? 0 : 0.5 * std::pow(random.uniform(), 3);
    pairings.push_back({sample[i % sample.size()], rows[random.below(rows.size())], rate});
  }
  std::vector<Values> varied(columns.size());
  pool.run(columns.size(), [&](std::size_t j, int /*thread*/) {
    varied[j] = vary_column(columns[j], rows, pairings, Random(derive_seed(seed, j)));
  });
  return varied;
}

}  // namespace tabmlp
