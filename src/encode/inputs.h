#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "base/matrix.h"

namespace tabmlp {

struct SparseEntry {
  std::uint32_t index;
  float value;
};

struct SparseRows {
  std::vector<std::size_t> starts{0};
  std::vector<SparseEntry> entries;

  [[nodiscard]] std::span<const SparseEntry> operator[](std::size_t row) const {
    return {entries.data() + starts[row], entries.data() + starts[row + 1]};
  }
  void end_row() { starts.push_back(entries.size()); }
};

// Encoded rows, shared by all members.
struct Inputs {
  std::size_t rows = 0;
  Matrix<float> dense;          // numeric columns come first
  Matrix<float> positions;      // each numeric column's place among its knots, as 3.25
  Matrix<std::int32_t> levels;  // of embedded categories; 0 is a level not seen in training
  SparseRows sparse;            // TF-IDF and one-hot values; has rows only if a network needs them

  [[nodiscard]] std::size_t bytes() const {
    return std::span(dense.values).size_bytes() + std::span(positions.values).size_bytes() +
           std::span(levels.values).size_bytes() + std::span(sparse.entries).size_bytes();
  }
};

// What one member reads.
struct Features {
  const Inputs* shared = nullptr;
  Matrix<float> target_encoded{};  // columns that depend on this member's targets
};

struct Targets {
  // One value for each output or, where there are more outputs than that, a class index.
  // NaN is a missing target, which adds nothing to the loss.
  Matrix<float> values;
  std::vector<float> weights;  // with mean 1; empty if all are equal

  [[nodiscard]] float weight_of(std::size_t row) const {
    return weights.empty() ? 1 : weights[row];
  }
};

}  // namespace tabmlp
