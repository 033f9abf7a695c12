#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "base/archive.h"
#include "base/buffer.h"
#include "base/named.h"

namespace tabmlp {

enum class Activation {
  relu,
  leaky_relu,
  sigmoid,
  tanh,
  celu,
  elu,
  selu,
  softplus,
  gelu,
  silu,
  mish,
  identity
};
TABMLP_ENUM_NAMES(Activation, {relu, "relu"}, {leaky_relu, "leaky_relu"}, {sigmoid, "sigmoid"},
                  {tanh, "tanh"}, {celu, "celu"}, {elu, "elu"}, {selu, "selu"},
                  {softplus, "softplus"}, {gelu, "gelu"}, {silu, "silu"}, {mish, "mish"},
                  {identity, "identity"})

// Floats in the widest vector. Rows are padded to it, so that kernels need no remainder loops.
inline constexpr int kMaxLanes = 16;
// The width of a category's embedding, and the most that a numeric column's can have.
inline constexpr int kEmbedding = 8;
inline constexpr std::size_t kMaxParameters = 1'000'000'000;

// Embeds one column of Inputs::levels.
struct CategoricalEmbedding {
  int column = 0;
  std::vector<std::int32_t> table_rows;  // for each level
};

// The shape of one network. Its first layer reads a row of five parts:
//
//   [ bag of sparse inputs | look-ups | curves | dense | own ]
//
// A curve embeds a numeric column x as a + A x + a learned piecewise-linear function of x.
struct Network {
  int sparse = 0;
  int embedding_bag_width =
      0;  // if 0, sparse inputs skip that row and feed the first layer directly
  std::vector<CategoricalEmbedding> categorical_embeddings;
  int table_rows = 0;
  std::vector<int> knots;  // for each curve
  int numeric_width = 0;
  int dense = 0;
  int target_encoded = 0;
  bool input_scale = false;  // a learned factor for each unit of the row

  std::vector<int> hidden;
  Activation activation = Activation::relu;
  bool learned_mix = false;  // a hidden unit gives z + mix (activation(z) - z)
  int outputs = 1;

  [[nodiscard]] int numeric_embeddings() const { return static_cast<int>(knots.size()); }
  [[nodiscard]] int numeric_offset() const {
    return embedding_bag_width + static_cast<int>(categorical_embeddings.size()) * kEmbedding;
  }
  [[nodiscard]] int embedded() const {
    return numeric_offset() + numeric_embeddings() * numeric_width;
  }
  [[nodiscard]] int inputs() const { return embedded() + dense + target_encoded; }
  [[nodiscard]] int layers() const { return static_cast<int>(hidden.size()) + 1; }
  [[nodiscard]] int inputs_of(int layer) const { return layer == 0 ? inputs() : hidden[layer - 1]; }
  [[nodiscard]] int outputs_of(int layer) const {
    return layer + 1 < layers() ? hidden[layer] : outputs;
  }
};

// Whole vectors, and never a multiple of 256 bytes, at which rows would share few cache sets.
constexpr std::size_t stride_for(int columns) {
  const auto stride = round_up<std::size_t>(columns, kMaxLanes);
  return stride > 0 && stride % 64 == 0 ? stride + kMaxLanes : stride;
}

enum class Part {
  sparse,
  categorical,
  numeric_linear,
  numeric_increments,
  scale,
  weight,
  bias,
  mix
};
TABMLP_ENUM_NAMES(Part, {sparse, "sparse"}, {categorical, "table"}, {numeric_linear, "lines"},
                  {numeric_increments, "increments"}, {scale, "scale"}, {weight, "weight"},
                  {bias, "bias"}, {mix, "mix"})

// One matrix of parameters inside a network's buffer. Its padding is zero and stays zero.
struct Block {
  Part part = Part::weight;
  int layer = 0;
  int rows = 0;
  int columns = 0;
  std::size_t stride = 0;
  std::size_t offset = 0;

  [[nodiscard]] std::size_t at(std::size_t row) const { return offset + row * stride; }
  [[nodiscard]] std::size_t count() const { return static_cast<std::size_t>(rows) * columns; }
  [[nodiscard]] std::string name() const;
};

// Where a network's parameters are. Layers come last and in order, so a network cut short after
// some layer reads the same buffer.
//
//   sparse      [sparse input][bag or first-layer unit]
//   table       [row][kEmbedding]
//   lines       [curve][a, A], each kEmbedding wide
//   increments  [knot][kEmbedding], curve after curve, two knots to a row
//   weight      [input][output]
struct Layout {
  explicit Layout(const Network& network);

  [[nodiscard]] static std::size_t index(Part part, int layer = 0) {
    return static_cast<std::size_t>(part) + 3 * static_cast<std::size_t>(layer);
  }
  [[nodiscard]] const Block& operator()(Part part, int layer = 0) const {
    return blocks[index(part, layer)];
  }

  std::vector<Block> blocks;     // a part that the network lacks has no rows
  std::vector<int> first_knots;  // for each curve, and one past the last
  std::size_t size = 0;
};

void fields(Archive& archive, CategoricalEmbedding& embedding);
void fields(Archive& archive, Network& network);

// Saves or loads parameters as one unpadded tensor for each block.
void archive_parameters(Archive& archive, const Network& network, Buffer& parameters);

}  // namespace tabmlp
