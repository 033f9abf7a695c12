#include "encode/target_encoder.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "encode/encoder.h"

namespace tabmlp {
namespace {

constexpr int kMostInputs = 128;
constexpr int kMostMeans = 7;
// Pairs of levels can be as many as the rows, and a model must not grow with those.
constexpr std::size_t kMostKeys = 16'384;
// A level's mean is shrunk as if it had this many more rows at the overall mean.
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
    for (const int first : columns.first(second)) tables.push_back({first, columns[second]});
  }
  tables.resize(std::min(tables.size(), most));
  return tables;
}

// Totals over some rows: of weight times target, of weight, and their number.
struct Sum {
  double value = 0;
  float weight = 0;
  int rows = 0;

  void operator+=(const Sum& other) {
    value += other.value;
    weight += other.weight;
    rows += other.rows;
  }
};

// Fits one table after another. A "slot" is an index into the present table's keys, and the slot
// past the last key stands for all levels that are not kept.
class LevelSums {
 public:
  LevelSums(const TargetEncoderJob& job, int inputs)
      : job_(job),
        inputs_(inputs),
        contributions_(job.inputs.rows, inputs),
        slots_(job.inputs.rows) {
    std::ranges::set_union(job.stored, job.valid, std::back_inserter(indexed_));
    for (const std::uint32_t row : job.stored) {
      const float weight = job.targets.weight_of(row);
      const float* target = job.targets.values[row];
      for (int j = 0; j < inputs; ++j) {
        const float is_class = *target == static_cast<float>(j) ? 1 : 0;
        const float value = j == 0 ? 0 : job.classes > 0 ? is_class : target[j - 1];
        if (weight > 0 && !std::isnan(value)) contributions_[row][j] = {weight * value, weight, 1};
      }
    }
    std::vector<Sum> totals(inputs);
    for (const std::uint32_t row : job.rows) {
      for (int j = 0; j < inputs; ++j) totals[j] += contributions_[row][j];
    }
    for (const Sum& total : totals)
      priors_.push_back(total.rows > 0 ? total.value / total.weight : 0);
  }

  // Fills the table, and writes the training and validation rows' encodings from `first_column` on.
  void fit(LevelTable& table, Matrix<float>& encoded, std::size_t first_column) {
    index_levels(table);
    keep_commonest(table);
    const std::size_t unseen = table.keys.size();
    for (const std::uint32_t row : job_.rows)
      std::fill_n(encoded[row] + first_column, inputs_, 0.F);
    for (const Split& split : job_.inner_splits) {
      sum_by_slot(split.train, unseen);
      for (const std::uint32_t row : split.valid)
        encode_slot(slots_[row], encoded[row] + first_column);
    }
    sum_by_slot(job_.rows, unseen);
    for (const std::uint32_t row : job_.valid)
      encode_slot(slots_[row], encoded[row] + first_column);

    sum_by_slot(job_.stored, unseen);
    const double count_scale =
        static_cast<double>(job_.rows.size()) / static_cast<double>(job_.stored.size());
    table.values.resize((unseen + 1) * inputs_);
    for (std::size_t slot = 0; slot <= unseen; ++slot)
      encode_slot(slot, &table.values[slot * inputs_], static_cast<float>(count_scale));
    for (int j = 0; j < inputs_; ++j) standardise(table, j, encoded, first_column + j);
  }

 private:
  // Lists the table's keys, and gives each row its slot.
  void index_levels(LevelTable& table) {
    std::vector<std::pair<std::uint64_t, std::uint32_t>> keyed;
    keyed.reserve(indexed_.size());
    for (const std::uint32_t row : indexed_)
      keyed.emplace_back(key_of(table, job_.inputs, row), row);
    std::ranges::sort(keyed, {}, [](const auto& entry) { return entry.first; });
    for (const auto& [key, row] : keyed) {
      if (table.keys.empty() || table.keys.back() != key) table.keys.push_back(key);
      slots_[row] = static_cast<std::uint32_t>(table.keys.size() - 1);
    }
  }

  // Drops the keys that only one row has, and the rarest ones if there are more than kMostKeys.
  // Their rows move to the last slot.
  void keep_commonest(LevelTable& table) {
    std::vector<std::uint32_t> counts(table.keys.size());
    for (const std::uint32_t row : job_.stored) ++counts[slots_[row]];
    std::uint32_t fewest = kFewestRowsToStore;
    if (counts.size() > kMostKeys) {
      std::vector<std::uint32_t> ranked = counts;
      std::ranges::nth_element(ranked, ranked.begin() + kMostKeys, std::greater());
      fewest = std::max(fewest, ranked[kMostKeys] + 1);
    }
    std::vector<std::uint64_t> kept;
    std::vector<std::size_t> new_slots(counts.size(), counts.size());
    for (std::size_t slot = 0; slot < counts.size(); ++slot) {
      if (counts[slot] < fewest) continue;
      new_slots[slot] = kept.size();
      kept.push_back(table.keys[slot]);
    }
    for (const std::uint32_t row : indexed_) {
      slots_[row] = static_cast<std::uint32_t>(std::min(new_slots[slots_[row]], kept.size()));
    }
    table.keys = std::move(kept);
  }

  void sum_by_slot(RowSpan rows, std::size_t levels) {
    sums_.assign((levels + 1) * inputs_, {});
    for (const std::uint32_t row : rows) {
      Sum* sums = &sums_[std::size_t{slots_[row]} * inputs_];
      for (int j = 0; j < inputs_; ++j) sums[j] += contributions_[row][j];
    }
    // Levels that were not kept get no statistics.
    std::fill_n(&sums_[levels * inputs_], inputs_, Sum{});
  }

  // Writes a slot's encodings: the logarithm of its count, and then the distance of each shrunk
  // mean from the overall mean. A slot with one row gets zeros, since the model must not store that
  // row's target, and training must see the same. `count_scale` brings counts over more rows down
  // to the size of those that the network trained on.
  void encode_slot(std::size_t slot, float* out, float count_scale = 1) const {
    for (int j = 0; j < inputs_; ++j) {
      const auto [value, weight, rows] = sums_[slot * inputs_ + j];
      out[j] = rows < kFewestRowsToStore ? 0
               : j == 0
                   ? std::log(1 + weight * count_scale)
                   : static_cast<float>((value - weight * priors_[j]) / (weight + kPriorWeight));
    }
  }

  // Centres, scales and clips one encoding, by its spread over the training rows. As for numeric
  // inputs, the aim is an interquartile range of 1, which is 1.35 standard deviations.
  void standardise(LevelTable& table, int input, Matrix<float>& encoded, std::size_t column) const {
    double sum = 0;
    double squares = 0;
    for (const std::uint32_t row : job_.rows) {
      sum += encoded[row][column];
      squares += double{encoded[row][column]} * encoded[row][column];
    }
    const auto count = static_cast<double>(job_.rows.size());
    const double mean = sum / count;
    const double variance = squares / count - mean * mean;
    const double scale = variance > 1e-9 ? 1 / (1.35 * std::sqrt(variance)) : 0;
    const auto rescale = [&](float& x) { x = static_cast<float>(smooth_clip((x - mean) * scale)); };
    for (const std::uint32_t row : job_.rows) rescale(encoded[row][column]);
    for (const std::uint32_t row : job_.valid) rescale(encoded[row][column]);
    for (std::size_t i = input; i < table.values.size(); i += inputs_) rescale(table.values[i]);
  }

  const TargetEncoderJob& job_;
  int inputs_;
  std::vector<std::uint32_t> indexed_;  // The job's stored rows and validation rows.
  Matrix<Sum> contributions_;           // [row][input]: what a row adds to its slot's sums.
  std::vector<double> priors_;          // [input]: the mean over all training rows.
  std::vector<std::uint32_t> slots_;    // [row]
  std::vector<Sum> sums_;               // [slot][input]
};

}  // namespace

void TargetEncoder::apply(const Inputs& inputs, RowSpan rows, Matrix<float>& encoded) const {
  std::array<std::uint64_t, kSearchBatch>
      keys;  // NOLINT(*-member-init): only what is written is read
  Places places;
  for (std::size_t index = 0; index < tables.size(); ++index) {
    const LevelTable& table = tables[index];
    for (std::size_t first = 0; first < rows.size(); first += kSearchBatch) {
      const RowSpan batch = rows.subspan(first, std::min(kSearchBatch, rows.size() - first));
      for (std::size_t i = 0; i < batch.size(); ++i) keys[i] = key_of(table, inputs, batch[i]);
      search_together<std::uint64_t>(table.keys, {keys.data(), batch.size()}, places);
      const auto unlisted = static_cast<std::uint32_t>(table.keys.size());
      for (std::size_t i = 0; i < batch.size(); ++i) {
        const std::uint32_t slot =
            unlisted > 0 && table.keys[places[i]] == keys[i] ? places[i] : unlisted;
        const float* from = &table.values[std::size_t{slot} * per_table];
        float* to = encoded[batch[i]] + index * per_table;
        // Most tables have two values, for which a call of memmove would take longer.
        per_table == 2 ? std::copy_n(from, 2, to) : std::copy_n(from, per_table, to);
      }
    }
  }
}

TargetEncoder make_target_encoder(std::span<const int> level_columns, std::size_t means) {
  const int per_table = 1 + static_cast<int>(std::min<std::size_t>(means, kMostMeans));
  return {per_table, choose_tables(level_columns, kMostInputs / per_table)};
}

void fit_target_encoder(TargetEncoder& encoder, const TargetEncoderJob& job,
                        Matrix<float>& encoded) {
  encoded = Matrix<float>(job.inputs.rows, encoder.width());
  LevelSums level_sums(job, encoder.per_table);
  for (std::size_t index = 0; index < encoder.tables.size(); ++index) {
    level_sums.fit(encoder.tables[index], encoded, index * encoder.per_table);
  }
}

void fields(Archive& archive, LevelTable& table) {
  archive("first", table.first);
  archive("second", table.second);
  archive("keys", table.keys);
  archive("values", table.values);
}

void fields(Archive& archive, TargetEncoder& encoder) {
  archive("per_table", encoder.per_table);
  archive("tables", encoder.tables);
  archive.require(encoder.per_table >= 0 && encoder.per_table <= kMostInputs, "per_table");
  for (const LevelTable& table : encoder.tables) {
    archive.require(
        encoder.per_table > 0 && table.values.size() == (table.keys.size() + 1) * encoder.per_table,
        "tables");
  }
}

}  // namespace tabmlp
