#pragma once

#include <string>
#include <vector>

#include "encode/encoder.h"
#include "export/onnx_graph.h"

namespace tabmlp::onnx {

// The graph's form of Inputs. A part that the encoder lacks has an empty name.
struct EncodedInputs {
  Tensor dense;                // [N][dense]
  Tensor xs, knot_fraction;    // [N][curve][1]: each numeric input, and its way to the next knot
  Tensor knots;                // [N][curve], the knot below it
  std::vector<Tensor> levels;  // each [N], as Inputs::levels
  Tensor one_hots;             // [N][category]: a sparse input's index, or their count if unseen
};

// Declares an input for each column that the encoder reads, under `names`, and encodes them.
EncodedInputs encode_inputs(Graph& graph, const Encoder& encoder,
                            const std::vector<std::string>& names);

}  // namespace tabmlp::onnx
