#pragma once

#include <string>
#include <vector>

#include "encode/encoder.h"
#include "export/onnx_graph.h"

// Writes the Encoder as ONNX nodes, so that an exported model takes raw columns. N is the number of
// rows.
namespace tabmlp::onnx {

// The tensors that correspond to the encoder's Inputs. One that the encoder does not produce has an
// empty name. mlp/network.h explains numeric embeddings and their knots.
struct EncodedInputs {
  Tensor dense;          // [N][dense input]
  Tensor xs;             // [N][numeric][1]: the scaled value that each numeric embedding reads
  Tensor knots;          // [N][numeric]: the index of the knot at or below the value
  Tensor knot_fraction;  // [N][numeric][1]: how far the value is towards the next knot, 0 to 1
  std::vector<Tensor> levels;  // one [N] for each column of Inputs::levels
  // [N][one-hot category]: the index of the sparse input that is 1. For an unseen level it is the
  // number of sparse inputs.
  Tensor one_hots;
  Tensor trend;     // [N][target], as doubles
  Tensor exposure;  // [N][1], as doubles. It is NaN where the cell is missing or negative.
};

// Mirrors the function of that name for numbers.
Tensor smooth_clip(Graph& g, const Tensor& u);

// Declares a graph input for each column that the encoder reads, and adds the nodes that encode
// them. `names` has the input's name for each feature column.
EncodedInputs encode_inputs(Graph& graph, const Encoder& encoder,
                            const std::vector<std::string>& names);

}  // namespace tabmlp::onnx
