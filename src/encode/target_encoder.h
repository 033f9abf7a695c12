#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/archive.h"
#include "encode/inputs.h"

namespace tabmlp {

// What training rows say of each level of a category, or of a pair of categories.
struct LevelTable {
  int first = 0;  // columns of Inputs::levels; the same one twice for a single category
  int second = 0;
  std::vector<std::uint64_t> keys{};  // sorted
  // [key][input], ready for the network, and then a last row for levels that were not seen.
  std::vector<float> values{};
};

// Inputs that describe categories of many levels by their count and mean target. They look at the
// target, so each member learns from those of its own rows.
struct TargetEncoder {
  int per_table = 0;  // inputs: the count, then one mean or some class shares
  std::vector<LevelTable> tables;

  [[nodiscard]] int width() const { return per_table * static_cast<int>(tables.size()); }
  // Fills `rows` of `own`, which is [row of inputs][width].
  void apply(const Inputs& inputs, RowSpan rows, Matrix<float>& encoded) const;
};

struct TargetEncoderJob {
  const Inputs& inputs;
  const Targets& targets;
  std::size_t classes;  // 0 for regression
  RowSpan rows;         // that the member trains on
  RowSpan valid;        // that score it, and are described by those alone
  // The tables are of these rows, which include the first. If every member stored its own fold's
  // statistics, the differences between them would give single rows' targets away.
  RowSpan stored;
  // A training row must not see its own target. The training rows are therefore split again, and
  // each split's validation rows are described by its training rows.
  std::vector<Split> inner_splits{};
};

// Chooses the columns and pairs to describe, each by its count and up to `means` mean targets.
TargetEncoder make_target_encoder(std::size_t level_columns, std::size_t means);

// Fills the planned tables. It also sizes `own` and fills the job's training and valid rows.
void fit_target_encoder(TargetEncoder& encoder, const TargetEncoderJob& job,
                        Matrix<float>& encoded);

void fields(Archive& archive, LevelTable& table);
void fields(Archive& archive, TargetEncoder& encoder);

}  // namespace tabmlp
