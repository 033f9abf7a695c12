#pragma once

#include <string>

#include "tabmlp/model.h"

// Converts a trained model to formats that other runtimes can load.
namespace tabmlp {

// Returns the bytes of an ONNX graph that goes from raw columns to final predictions. Throws for a
// model of a sparse matrix, and for one with text columns, which the standard operators cannot
// tokenise as the model does.
std::string to_onnx(const Model& model);

// Returns the bytes of a .npz file that holds the state_dict of torch.nn.Sequential(Linear,
// activation, Linear, ...). Throws unless the model is a single plain network.
std::string to_npz(const Model& model);

}  // namespace tabmlp
