#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tabmlp/context.h"
#include "tabmlp/model.h"
#include "tabmlp/table.h"

namespace tabmlp {

// How much worse the model's metric gets when one column is shuffled, over several shuffles.
struct Importance {
  std::string column;
  double mean = 0;
  double deviation = 0;
};

// Permutation importance of each feature column on labelled rows, the largest first. Where that
// would take long it samples rows, and says so to the context.
std::vector<Importance> explain(const Model& model, const Table& table,
                                const PredictOptions& options = {}, const Context& context = {});

struct EmbedOptions {
  std::optional<int> layer{};  // from 1; by default the last hidden layer
  bool tsne = false;           // map the layer's outputs to two dimensions
  std::optional<int> threads{};
  std::uint64_t seed = 0;
};

struct Embedding {
  std::size_t rows = 0;
  std::size_t width = 0;
  std::vector<float> values;  // [row][width]
  std::string member;         // whose outputs these are
};

// One layer's outputs for each row, from the member with the largest share of the blend.
Embedding embed(const Model& model, const Table& table, const EmbedOptions& options = {},
                const Context& context = {});

}  // namespace tabmlp
