#pragma once

#include <vector>

#include "ensemble/member.h"
#include "export/onnx_inputs.h"

// Writes the forward pass of each kind of member as ONNX nodes. Each returns the outputs
// [N][output].
namespace tabmlp::onnx {

Tensor member_outputs(Graph& g, const EncodedInputs& inputs, const Member& member);
// `own_inputs` take the place of target encodings.
Tensor network_outputs(Graph& g, const EncodedInputs& inputs, const std::vector<Tensor>& own_inputs,
                       const TrainedMlp& mlp);

}  // namespace tabmlp::onnx
