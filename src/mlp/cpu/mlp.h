#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/buffer.h"
#include "encode/inputs.h"
#include "mlp/cpu/kernels.h"
#include "mlp/network.h"

// A network's forward and backward pass on the CPU. stepper.h adds the gradients of the parameters
// and their updates.
namespace tabmlp::cpu {

// Rows go through the layers in blocks of at most this many, which stay in cache on the way.
inline constexpr std::size_t kBlockRows = 128;
// A thread predicts up to this many rows with one network before it turns to another.
inline constexpr std::size_t kTaskRows = 16 * kBlockRows;

// A matrix with padded rows. An empty one gives a null view.
class PaddedMatrix {
 public:
  PaddedMatrix() = default;
  PaddedMatrix(std::size_t rows, int columns);

  View view(std::size_t row = 0, std::size_t column = 0) {
    return View{values_.empty() ? nullptr : values_.data(), stride_}.from(row, column);
  }

 private:
  std::size_t stride_ = 0;
  Buffer values_;
};

// The values and deltas of one batch, each as [row][unit]. A delta is the gradient of the loss with
// respect to a value before the activation, and prediction leaves those matrices empty.
struct Activations {
  struct Layer {
    PaddedMatrix output;
    // forward() stores the activation's derivatives here, with respect to the pre-activation and to
    // the learned mix. backward() multiplies them by the gradient from the layer above.
    PaddedMatrix delta;
    PaddedMatrix mix_delta;
  };

  Activations(const Network& network, std::size_t rows, bool training);

  PaddedMatrix input, scaled_input, input_delta;
  Matrix<std::int32_t> embedding_rows;  // The table row of each look-up, or -1 if it was dropped.
  std::vector<Layer> layers;
};

// Memory for predicting with one network. The first call sizes it for its own rows, up to
// kBlockRows, so a later call must not need more.
using Workspace = std::optional<Activations>;

struct TrainingMode {
  Dropout dropout;
  float embedding_dropout = 0;
  bool allow_bf16 = false;  // See Kernels::multiply_bf16.
};

// The forward and backward pass of one network, over weights that it does not own.
// The const methods are safe from many threads, on different rows.
class Mlp {
 public:
  Mlp(const Kernels& kernels, Network network, const float* weights, bool training);

  [[nodiscard]] const Network& network() const { return network_; }
  [[nodiscard]] const Layout& layout() const { return layout_; }
  [[nodiscard]] const Kernels& kernels() const { return kernels_; }
  [[nodiscard]] ConstView block(Part part, int layer = 0) const;
  [[nodiscard]] const Buffer& knot_values() const { return knot_values_; }
  [[nodiscard]] NumericEmbeddings numeric_embeddings(int first, int count) const;

  // Computes the activations of `rows` of the features, and stores them in the batch from row `at`
  // on. `mode` is null in prediction.
  void forward(const Features& features, RowSpan rows, std::size_t at, Activations& batch,
               const TrainingMode* mode = nullptr) const;
  // Backpropagates the last layer's deltas to all other layers and to the embeddings, for `rows`
  // rows of the batch from `at` on.
  void backward(std::size_t at, int rows, Activations& batch, bool allow_bf16) const;

  // Writes the values [row][unit] of one layer, which is the last unless `layer` names another.
  void predict(const Features& features, RowSpan rows, Workspace& workspace, float* outputs,
               std::optional<int> layer = {}) const;

  // forward() in two halves. The first ends with the first layer's sums, before their activation.
  void forward_first(const Features& features, RowSpan rows, std::size_t at, Activations& batch,
                     const TrainingMode* mode = nullptr) const;
  void forward_rest(int rows, std::size_t at, Activations& batch,
                    const TrainingMode* mode = nullptr) const;

  // The table of knot values and the transposed weights are computed from the weights. After a
  // change to those, these renew all of both, or the part that changed.
  void refresh();
  void refresh_knots(int first, int count);
  void refresh_weights(int layer, int first_row, int rows);

 private:
  // One layer's sums from the values `below`.
  void multiply(int layer, ConstView below, View sums, int rows, Into into,
                const TrainingMode* mode) const;
  void embed(const Features& features, RowSpan rows, std::size_t at, Activations& batch,
             const TrainingMode* mode) const;

  const Kernels& kernels_;
  Network network_;
  Layout layout_;
  const float* weights_;
  std::vector<int> numeric_columns_;  // The column of the inputs for each numeric embedding.
  Buffer knot_values_;                // [knot][kEmbedding]
  std::vector<Buffer> transposed_;    // Each layer's weights as [output][input], for backward().
};

}  // namespace tabmlp::cpu
