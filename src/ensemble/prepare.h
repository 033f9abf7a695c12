#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "ensemble/dataset.h"
#include "validation/drift.h"

// The way from a user's table to a Dataset, with the checks that are made of it before training.
namespace tabmlp {

// Says that a table is a uniform sample of one that is too large to hold.
struct Sampling {
  std::span<const double> keys;  // A random number for each row, the same wherever the row goes.
  std::size_t all_rows = 0;
};

struct CheckedDataset : Dataset {
  using Dataset::Dataset;

  std::size_t usable_rows = 0;          // Those with a target and a weight above zero.
  std::vector<ColumnProfile> profiles;  // One for each feature column.
  std::vector<std::string> warnings;
  std::optional<ForwardScore> forward_score;  // See forward_check.h.
};

CheckedDataset prepare_dataset(const Table& table, const Table* valid, const Options& given,
                               ThreadPool& pool, const Context& context,
                               const std::optional<Sampling>& sampling = {});

}  // namespace tabmlp
