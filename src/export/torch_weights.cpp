// Exports a plain network's weights as the state_dict of a torch.nn.Sequential.

#include "base/fail.h"
#include "ensemble/parts.h"
#include "export/npz.h"
#include "tabmlp/export.h"

namespace tabmlp {

std::string to_npz(const Model& model) {
  const ModelParts& parts = model.parts();
  const TrainedMlp* mlp = parts.members[0].mlp();
  if (mlp == nullptr || mlp->network().input_scale) {
    fail("only a plain network fits an nn.Sequential; export this model as .onnx");
  }
  if (parts.members.size() > 1) {
    fail("this model is {} networks, one for each fold; train one with --holdout, or export .onnx",
         parts.members.size());
  }
  const Network& network = mlp->network();
  const auto row_of = [&](Part part, int layer, std::size_t row) {
    return &mlp->parameters()[mlp->layout()(part, layer).at(row)];
  };
  // nn.Linear stores its weight as [output][input], the transpose of ours. Sparse inputs follow the
  // dense ones. The Linear modules have even indices, because an activation lies between each two.
  NpzWriter npz;
  for (int layer = 0; layer < network.layers(); ++layer) {
    const std::size_t units = network.outputs_of(layer);
    const std::size_t dense = network.inputs_of(layer);
    Matrix<float> weight(units, dense + (layer == 0 ? network.sparse : 0));
    for (std::size_t input = 0; input < weight.width; ++input) {
      const float* row = input < dense ? row_of(Part::weight, layer, input)
                                       : row_of(Part::sparse, 0, input - dense);
      for (std::size_t unit = 0; unit < units; ++unit) weight[unit][input] = row[unit];
    }
    npz.add(fmt::format("{}.weight", 2 * layer), "<f4", {units, weight.width},
            std::as_bytes(std::span(weight.values)));
    npz.add(fmt::format("{}.bias", 2 * layer), "<f4", {units},
            std::as_bytes(std::span(row_of(Part::bias, layer, 0), units)));
  }
  return npz.bytes();
}

}  // namespace tabmlp
