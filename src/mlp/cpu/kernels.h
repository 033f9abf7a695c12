#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "encode/inputs.h"
#include "mlp/learner.h"
#include "mlp/network.h"

namespace tabmlp::cpu {

// Rows of a matrix. Unless a kernel says otherwise, it may read and write each row up to the next
// multiple of its lanes.
template <class T>
struct Strided {
  T* data = nullptr;
  std::size_t stride = 0;

  T* operator[](std::size_t row) const { return data + row * stride; }
  [[nodiscard]] Strided from(std::size_t row, std::size_t column = 0) const {
    return {data == nullptr ? nullptr : (*this)[row] + column, stride};
  }
  operator Strided<const T>() const { return {data, stride}; }  // NOLINT(*-explicit-*)
};

using View = Strided<float>;
using ConstView = Strided<const float>;

enum class Into : std::uint8_t {
  replace,  // C = A B + bias
  add,      // C += A B
  chain,    // C *= A B, and `also` too, element by element: the chain rule
};

// C [rows][columns] from A [rows][depth] and B [depth][columns]. Every sum runs in order of depth,
// so a row's result does not depend on how the work is cut.
struct Product {
  ConstView a;
  ConstView b;
  View c;
  int rows = 0;
  int columns = 0;
  int depth = 0;
  bool a_transposed = false;  // A is stored as [depth][rows]
  Into into = Into::replace;
  const float* bias = nullptr;
  float* also = nullptr;  // laid out as C
};

// Unit u of row r is dropped if the product of their keys, as a signed number, is below a
// threshold: a multiply-shift hash, at one multiplication a vector.
struct Dropout {
  float probability = 0;
  std::uint64_t seed = 0;  // row r's key derives from seed + r
  const std::uint32_t* unit_keys = nullptr;
};

// Turns pre-activations into activations in place. Training also keeps their derivatives.
struct Activate {
  Activation activation = Activation::relu;
  View values;
  int rows = 0;
  int columns = 0;
  const float* mix = nullptr;
  float* derivatives = nullptr;      // by the pre-activation; laid out as `values`
  float* mix_derivatives = nullptr;  // by the mix
  Dropout dropout{};
};

inline constexpr std::size_t kLossRows = 64;

struct Losses {
  Objective objective;
  ConstView outputs;  // [row][width], with no padding needed
  int width = 0;
  RowSpan rows;  // of the targets
  const Targets* targets = nullptr;
  float output_scale = 1;    // one over a temperature
  float* losses = nullptr;   // [row], times its weight
  View gradients{};          // optional
  float gradient_scale = 1;  // one over the batch's size
  float* scratch = nullptr;  // [2 * width][kLossRows]
};

// Rows of parameters and their optimiser state, all with one stride.
struct Update {
  View weights;
  float* first = nullptr;
  float* second = nullptr;
  ConstView gradient;  // [rows][columns]
  int rows = 0;
  int columns = 0;
  const std::uint32_t* which = nullptr;  // the parameters' row for each, if not 0, 1, ...
};

// A range of a network's curves.
struct NumericEmbeddings {
  std::span<const int> knots;
  const int* first_knots = nullptr;  // offsets into arrays of [knot][kEmbedding]
  int first = 0;                     // the range's first column of the inputs
  int width = 0;
  const float* linear = nullptr;  // of this range
};

// The kernels of one instruction set.
struct Kernels {
  const char* name;
  int lanes;
  void (*multiply)(const Product& product);
  // For training tuned presets: it may round A and B to bf16, where that is quicker.
  void (*multiply_bf16)(const Product& product);
  // out = start + the sum of value * source[index]; zero past `columns`. `start` may be null.
  void (*gather)(std::span<const SparseEntry> entries, ConstView source, int columns,
                 const float* start, float* out);
  // Works in whole blocks of four rows and columns.
  void (*transpose)(ConstView source, int rows, int columns, View out);
  void (*sum_rows)(ConstView source, int rows, int columns, float* out);

  // Touches nothing past the source's width.
  void (*copy_rows)(const Matrix<float>& source, RowSpan rows, View out);
  // out = source * scale, column by column. Backward, for weights that read `out`, it turns their
  // gradient as if unscaled into the true one, and gives the scale's own.
  void (*scale)(ConstView source, int rows, int columns, const float* scale, View out);
  void (*scale_backward)(ConstView weights, int rows, int columns, const float* scale,
                         View gradient, float* scale_gradient);

  // Each knot's value: a + the centred running sum of the increments.
  void (*tabulate_knots)(const NumericEmbeddings& range, const float* increments, float* table);
  // Writes up to kEmbedding floats past the last curve.
  void (*numeric_embeddings)(const NumericEmbeddings& range, const float* table,
                             const Inputs& inputs, RowSpan rows, View out);
  void (*numeric_embeddings_backward)(const NumericEmbeddings& range, const Inputs& inputs,
                                      RowSpan rows, ConstView delta, float* linear_gradient,
                                      float* increment_gradient);

  void (*activate)(const Activate& job);
  void (*losses)(const Losses& job);
  void (*update)(const UpdateRule& rule, const Update& job);
};

const Kernels& best_kernels();

// Those of every instruction set that this machine runs, best first. For tests and benchmarks: it
// must not run beside other calls.
std::vector<const Kernels*> all_kernels();

}  // namespace tabmlp::cpu
