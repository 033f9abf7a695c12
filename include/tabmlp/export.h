#pragma once

#include <string>

#include "tabmlp/model.h"

namespace tabmlp {

// The bytes of one ONNX graph from raw columns to final answers. Throws for a model with text
// columns, which standard operators cannot tokenise as the model does.
std::string to_onnx(const Model& model);

// The bytes of a .npz file with a single plain network's weights, as the state_dict of
// torch.nn.Sequential(Linear, activation, Linear, ...).
std::string to_npz(const Model& model);

}  // namespace tabmlp
