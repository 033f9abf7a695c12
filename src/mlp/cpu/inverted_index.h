#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "encode/inputs.h"

namespace tabmlp::cpu {

// A batch's sparse inputs, transposed: for each row of an embedding, the places that read it, in
// batch order. That row's gradient is then one gather, and the work follows the batch, not the
// size of the embedding.
class InvertedIndex {
 public:
  // Unless `sparse_updates`, every row is listed, read or not.
  InvertedIndex(int rows, bool sparse_updates)
      : sparse_updates_(sparse_updates), cursors_(rows), rows_(sparse_updates ? 0 : rows) {
    std::iota(rows_.begin(), rows_.end(), 0);
  }

  // `for_each(emit)` must call emit(row, reader) for the whole batch; it runs twice.
  template <class ForEach>
  void collect(const ForEach& for_each) {
    if (sparse_updates_) rows_.clear();
    for_each([&](std::uint32_t row, SparseEntry /*reader*/) {
      if (cursors_[row]++ == 0 && sparse_updates_) rows_.push_back(row);
    });
    readers_.starts.resize(1);
    for (const std::uint32_t row : rows_) {
      const std::size_t start = readers_.starts.back();
      readers_.starts.push_back(start + cursors_[row]);
      cursors_[row] = start;
    }
    readers_.entries.resize(readers_.starts.back());
    for_each(
        [&](std::uint32_t row, SparseEntry reader) { readers_.entries[cursors_[row]++] = reader; });
    for (const std::uint32_t row : rows_) cursors_[row] = 0;
  }

  [[nodiscard]] const std::vector<std::uint32_t>& rows() const { return rows_; }
  [[nodiscard]] const SparseRows& readers() const { return readers_; }  // for each of rows()

 private:
  bool sparse_updates_;
  std::vector<std::size_t> cursors_;  // zero between batches
  std::vector<std::uint32_t> rows_;
  SparseRows readers_;
};

}  // namespace tabmlp::cpu
