#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tabmlp/model.h"

// Writes predictions to files, and converts a trained model to formats that other runtimes can
// load.
namespace tabmlp {

// The columns to write, as the flags of `tabmlp predict` choose them.
struct OutputOptions : PredictOptions {
  std::optional<bool> proba{};  // By default, the model's metric and the sample submission decide.
  std::vector<std::string> keep{};                 // Input columns to copy.
  std::optional<std::string> sample_submission{};  // The path of a table whose columns to take.
};

// Predicts a table, and writes what `tabmlp predict` would.
void write_predictions(const Model& model, const Table& table, const std::string& path,
                       const OutputOptions& options = {}, const Context& context = {});

// Returns the bytes of an ONNX graph that goes from raw columns to final predictions. Throws for a
// model of a sparse matrix, and for one with text columns, which the standard operators cannot
// tokenise as the model does. An interval or quantiles in `options` become further outputs.
std::string to_onnx(const Model& model, const PredictOptions& options);
std::string to_onnx(const Model& model);

// Returns the bytes of a .npz file that holds the state_dict of torch.nn.Sequential(Linear,
// activation, Linear, ...). Throws unless the model is a single plain network.
std::string to_npz(const Model& model);

}  // namespace tabmlp
