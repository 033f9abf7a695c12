#include "features/target_statistics.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tabmlp {
namespace {

constexpr int kMostInputs = 128;
constexpr int kMostMeans = 7;
// Pairs of levels can be as many as the rows, and a model must not grow with those.
constexpr std::size_t kMostKeys = 16'384;
constexpr float kPriorWeight = 2;

std::uint64_t key_of(const LevelTable& table, const Inputs& inputs, std::uint32_t row) {
  const auto level = [&](int column) {
    return static_cast<std::uint64_t>(inputs.levels[row][column]);
  };
  return level(table.first) << 32 | level(table.second);
}

// Single categories first, then pairs of the earliest ones, as far as there is room.
std::vector<LevelTable> choose_tables(std::span<const int> columns, std::size_t most) {
  std::vector<LevelTable> tables;
  for (const int column : columns) tables.push_back({column, column});
  for (std::size_t second = 1; second < columns.size() && tables.size() < most; ++second) {
    for (std::size_t first = 0; first < second; ++first) {
      tables.push_back({columns[first], columns[second]});
    }
  }
  tables.resize(std::min(tables.size(), most));
  return tables;
}

class Tallier {
 public:
  Tallier(const StatisticsJob& job, int inputs)
      : job_(job), inputs_(inputs), terms_(job.inputs.rows, inputs), slots_(job.inputs.rows) {
    std::vector<double> totals(inputs);
    for (const std::uint32_t row : job.rows) {
      const float weight = job.targets.weights.empty() ? 1 : job.targets.weights[row];
      const float* target = job.targets.values[row];
      terms_[row][0] = weight;
      for (int j = 1; j < inputs; ++j) {
        const float is_class = *target == static_cast<float>(j) ? 1 : 0;
        terms_[row][j] = weight * (job.classes > 0 ? is_class : target[j - 1]);
      }
      for (int j = 0; j < inputs; ++j) totals[j] += terms_[row][j];
    }
    for (const double total : totals) priors_.push_back(static_cast<float>(total / totals[0]));
  }

  // Completes the table, and writes the training rows' inputs from `own_column` on.
  void fit(LevelTable& table, Matrix<float>& own, std::size_t own_column) {
    index_levels(table);
    keep_commonest(table);
    const std::size_t unseen = table.keys.size();
    for (const std::uint32_t row : job_.rows) std::fill_n(own[row] + own_column, inputs_, 0.F);
    for (std::size_t split = 0; split < job_.sources.size(); ++split) {
      tally(job_.sources[split], unseen);
      for (const std::uint32_t row : job_.described[split]) {
        describe(slots_[row], own[row] + own_column);
      }
    }
    tally(job_.rows, unseen);
    table.values.resize((unseen + 1) * inputs_);
    for (std::size_t slot = 0; slot <= unseen; ++slot)
      describe(slot, &table.values[slot * inputs_]);
    for (int j = 0; j < inputs_; ++j) standardise(table, j, own, own_column + j);
  }

 private:
  void index_levels(LevelTable& table) {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> keyed;
    keyed.reserve(job_.rows.size());
    for (const std::uint32_t row : job_.rows)
      keyed.emplace_back(key_of(table, job_.inputs, row), row);
    std::ranges::sort(keyed, {}, [](const auto& entry) { return entry.first; });
    for (const auto& [key, row] : keyed) {
      if (table.keys.empty() || table.keys.back() != key) table.keys.push_back(key);
      slots_[row] = static_cast<std::uint32_t>(table.keys.size() - 1);
    }
  }

  // Past the limit, the rarest levels count as unseen.
  void keep_commonest(LevelTable& table) {
    if (table.keys.size() <= kMostKeys) return;
    std::vector<std::uint32_t> counts(table.keys.size());
    for (const std::uint32_t row : job_.rows) ++counts[slots_[row]];
    std::vector<std::uint32_t> ranked = counts;
    std::ranges::nth_element(ranked, ranked.begin() + kMostKeys, std::greater());
    std::vector<std::uint64_t> kept;
    std::vector<std::size_t> new_slots(counts.size(), counts.size());
    for (std::size_t slot = 0; slot < counts.size(); ++slot) {
      if (counts[slot] <= ranked[kMostKeys] && slot > 0) continue;  // a table is never empty
      new_slots[slot] = kept.size();
      kept.push_back(table.keys[slot]);
    }
    for (const std::uint32_t row : job_.rows) {
      slots_[row] = static_cast<std::uint32_t>(std::min(new_slots[slots_[row]], kept.size()));
    }
    table.keys = std::move(kept);
  }

  void tally(RowSpan rows, std::size_t levels) {
    sums_.assign((levels + 1) * inputs_, 0);
    for (const std::uint32_t row : rows) {
      double* sums = &sums_[std::size_t{slots_[row]} * inputs_];
      for (int j = 0; j < inputs_; ++j) sums[j] += terms_[row][j];
    }
    std::fill_n(&sums_[levels * inputs_], inputs_, 0);  // rows whose level was not kept
  }

  // The logarithm of the count, and how far each mean lies from the prior that it is shrunk to.
  void describe(std::size_t slot, float* out) const {
    const double* sums = &sums_[slot * inputs_];
    out[0] = std::log(1 + static_cast<float>(sums[0]));
    for (int j = 1; j < inputs_; ++j) {
      out[j] = static_cast<float>((sums[j] - sums[0] * priors_[j]) / (sums[0] + kPriorWeight));
    }
  }

  void standardise(LevelTable& table, int input, Matrix<float>& own, std::size_t column) const {
    double sum = 0;
    double squares = 0;
    for (const std::uint32_t row : job_.rows) {
      sum += own[row][column];
      squares += double{own[row][column]} * own[row][column];
    }
    const auto count = static_cast<double>(job_.rows.size());
    const double mean = sum / count;
    const double variance = squares / count - mean * mean;
    const double scale = variance > 1e-9 ? 1 / (1.35 * std::sqrt(variance)) : 0;
    const auto rescale = [&](float& x) { x = static_cast<float>(smooth_clip((x - mean) * scale)); };
    for (const std::uint32_t row : job_.rows) rescale(own[row][column]);
    for (std::size_t i = input; i < table.values.size(); i += inputs_) rescale(table.values[i]);
  }

  const StatisticsJob& job_;
  int inputs_;
  Matrix<float> terms_;  // what each row adds to its level's sums
  std::vector<float> priors_;
  std::vector<std::uint32_t> slots_;  // each row's place among the table's keys
  std::vector<double> sums_;          // [slot][input]
};

}  // namespace

void TargetStatistics::apply(const Inputs& inputs, RowSpan rows, Matrix<float>& own) const {
  std::size_t column = 0;
  for (const LevelTable& table : tables) {
    for (const std::uint32_t row : rows) {
      const std::uint64_t key = key_of(table, inputs, row);
      auto found = std::ranges::lower_bound(table.keys, key);
      if (found != table.keys.end() && *found != key) found = table.keys.end();
      std::copy_n(&table.values[(found - table.keys.begin()) * per_table], per_table,
                  own[row] + column);
    }
    column += per_table;
  }
}

TargetStatistics fit_target_statistics(const StatisticsJob& job, Matrix<float>& own) {
  const std::size_t means = job.classes > 0 ? job.classes - 1 : job.targets.values.width;
  TargetStatistics statistics;
  statistics.per_table = 1 + static_cast<int>(std::min<std::size_t>(means, kMostMeans));
  statistics.tables = choose_tables(job.columns, kMostInputs / statistics.per_table);
  own = Matrix<float>(job.inputs.rows, statistics.width());
  Tallier tallier(job, statistics.per_table);
  for (std::size_t index = 0; index < statistics.tables.size(); ++index) {
    tallier.fit(statistics.tables[index], own, index * statistics.per_table);
  }
  return statistics;
}

void fields(Archive& archive, LevelTable& table) {
  archive("first", table.first);
  archive("second", table.second);
  archive("keys", table.keys);
  archive("values", table.values);
}

void fields(Archive& archive, TargetStatistics& statistics) {
  archive("per_table", statistics.per_table);
  archive("tables", statistics.tables);
  archive.require(statistics.per_table >= 0 && statistics.per_table <= kMostInputs, "per_table");
  for (const LevelTable& table : statistics.tables) {
    archive.require(statistics.per_table > 0 &&
                        table.values.size() == (table.keys.size() + 1) * statistics.per_table,
                    "tables");
  }
}

}  // namespace tabmlp
