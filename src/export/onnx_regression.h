#pragma once

#include <span>
#include <vector>

#include "ensemble/distribution.h"
#include "export/onnx_inputs.h"

// Writes a regression's last steps as ONNX nodes. All tensors here are [N][target], as doubles.
namespace tabmlp::onnx {

// Mirrors TargetTransform::finish, without the exposure.
Tensor finish(Graph& g, const TargetTransform& target, const Tensor& estimates);

// Mirrors Distribution::quantiles, and returns one tensor for each level.
std::vector<Tensor> quantiles(Graph& g, const Distribution& distribution,
                              const TargetTransform& target, const EncodedInputs& inputs,
                              const Tensor& predictions, std::span<const double> levels);

}  // namespace tabmlp::onnx
