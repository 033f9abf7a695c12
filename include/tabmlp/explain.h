#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tabmlp/context.h"
#include "tabmlp/model.h"
#include "tabmlp/table.h"

// Shows what a trained model has learned: which columns it relies on, and how it represents rows.
namespace tabmlp {

// How much worse the model's metric gets when one column is shuffled, as the mean and standard
// deviation over several shuffles.
struct Importance {
  std::string column;
  double mean = 0;
  double deviation = 0;
};

// Returns the permutation importance of each feature column on labelled rows, the largest first. If
// that would take long, it uses a sample of the rows, and perhaps only one member of the ensemble,
// and says so in a notice.
std::vector<Importance> explain(const Model& model, const Table& table,
                                const PredictOptions& options = {}, const Context& context = {});

struct EmbedOptions {
  std::optional<int> layer{};  // It counts from 1. The default is the last hidden layer.
  bool tsne = false;           // Map the layer's outputs to two dimensions with t-SNE.
  std::optional<int> threads{};
  std::uint64_t seed = 0;  // for t-SNE's random start
};

struct Embedding {
  std::size_t rows = 0;
  std::size_t width = 0;
  std::vector<float> values;  // [row][width]
  std::string member;         // It says which layer of which network gave the values.
};

// Returns one layer's outputs for each row, from the network with the largest weight in the
// ensemble.
Embedding embed(const Model& model, const Table& table, const EmbedOptions& options = {},
                const Context& context = {});

}  // namespace tabmlp
