#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/archive.h"
#include "encode/inputs.h"

// Target encoding describes a level by how many training rows have it and by their mean target,
// much as scikit-learn's TargetEncoder does. It applies to the columns of Inputs::levels and to
// pairs of them. Because it reads the targets, each member that uses it has an encoder of its own.
namespace tabmlp {

// The encodings of the levels of one column, or of the combined levels of two.
struct LevelTable {
  int first = 0;  // Two columns of Inputs::levels, which are equal for a single column.
  int second = 0;
  std::vector<std::uint64_t> keys{};  // Sorted. Each is (first level << 32) | second level.
  // The standardised encodings, [key][per_table], with one more row for any key that is not listed.
  std::vector<float> values{};
};

struct TargetEncoder {
  // The number of inputs from each table: the count, and then the mean of each regression target or
  // the frequency of each class but the first. There are at most seven of those means.
  int per_table = 0;
  std::vector<LevelTable> tables;

  [[nodiscard]] int width() const { return per_table * static_cast<int>(tables.size()); }
  // Fills `rows` of `encoded`, which is [row of inputs][width()].
  void apply(const Inputs& inputs, RowSpan rows, Matrix<float>& encoded) const;
};

// The data from which one member's target encoder is fitted.
struct TargetEncoderJob {
  const Inputs& inputs;
  const Targets& targets;
  std::size_t classes;  // It is 0 for regression.
  RowSpan rows;         // The member trains on these.
  RowSpan valid;        // These score the member, so they are encoded from `rows` alone.
  // The tables that go into the model are computed from these rows, which include `rows`. If each
  // member stored the means of its own fold, their differences would reveal single rows' targets.
  RowSpan stored;
  // A training row's encoding must not depend on its own target. So `rows` are split again, and
  // each split's validation rows are encoded from its training rows.
  std::vector<Split> inner_splits{};
};

// Chooses the columns and pairs to encode, each by its count and up to `means` mean targets. The
// tables are still empty.
TargetEncoder make_target_encoder(std::span<const int> level_columns, std::size_t means);

// Fills the encoder's tables. It also makes `encoded` [row of inputs][width()], and writes the
// encodings of the job's training and validation rows into it.
void fit_target_encoder(TargetEncoder& encoder, const TargetEncoderJob& job,
                        Matrix<float>& encoded);

void fields(Archive& archive, LevelTable& table);
void fields(Archive& archive, TargetEncoder& encoder);

}  // namespace tabmlp
