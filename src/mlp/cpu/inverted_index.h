#pragma once

#include <cstdint>
#include <numeric>
#include <vector>

#include "encode/inputs.h"

namespace tabmlp::cpu {

// Lists, for each row of an embedding table, the places in a batch that read it, in batch order.
// Each such "reader" is the index of a delta and the value by which the row was multiplied. A row's
// gradient is then one call of Kernels::gather, so no two threads add to the same row.
class InvertedIndex {
 public:
  // With `sparse_updates`, only the rows that a batch reads are listed, so the work does not grow
  // with the table. Without it, every row is listed.
  InvertedIndex(int rows, bool sparse_updates)
      : sparse_updates_(sparse_updates), cursors_(rows), rows_(sparse_updates ? 0 : rows) {
    std::iota(rows_.begin(), rows_.end(), 0);
  }

  // Builds the index by a counting sort. for_each(emit) must call emit(table row, reader) for the
  // whole batch. It is called twice: to count the readers, and to place them.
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
  [[nodiscard]] const SparseRows& readers() const { return readers_; }  // [index in rows()]

 private:
  bool sparse_updates_;
  std::vector<std::size_t> cursors_;  // For each table row. All are zero between batches.
  std::vector<std::uint32_t> rows_;
  SparseRows readers_;
};

}  // namespace tabmlp::cpu
