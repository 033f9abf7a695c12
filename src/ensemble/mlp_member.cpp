#include "ensemble/mlp_member.h"

#include <algorithm>

namespace tabmlp {

std::vector<LayerSummary> summarise(const TrainedMlp& mlp) {
  const Network& network = mlp.network();
  const auto count = [&](Part part, int layer = 0) { return mlp.layout()(part, layer).count(); };
  const int categorical_embeddings = static_cast<int>(network.categorical_embeddings.size());
  const int direct_sparse = network.embedding_bag_width == 0 ? network.sparse : 0;
  std::vector<LayerSummary> layers;
  if (network.embedding_bag_width > 0) {
    layers.push_back(
        {"text embedding", network.sparse, network.embedding_bag_width, count(Part::sparse)});
  }
  if (categorical_embeddings > 0) {
    layers.push_back({"category embeddings", categorical_embeddings,
                      categorical_embeddings * kEmbedding, count(Part::categorical)});
  }
  if (network.numeric_embeddings() > 0) {
    std::size_t values = 0;  // Each has a, A and one increment between each two knots.
    for (const int knots : network.knots) values += knots + 1;
    layers.push_back({"numeric embeddings", network.numeric_embeddings(),
                      network.numeric_embeddings() * network.numeric_width,
                      values * network.numeric_width});
  }
  if (network.input_scale && network.inputs() > 0) {
    layers.push_back({"input scale", network.inputs(), network.inputs(), count(Part::scale)});
  }
  for (int layer = 0; layer < network.layers(); ++layer) {
    const int inputs = network.inputs_of(layer) + (layer == 0 ? direct_sparse : 0);
    const int outputs = network.outputs_of(layer);
    layers.push_back(
        {layer + 1 < network.layers() ? "linear + " + name_of(network.activation) : "linear",
         inputs, outputs,
         (inputs + 1) * static_cast<std::size_t>(outputs) + count(Part::mix, layer)});
  }
  return layers;
}

bool fits(const TrainedMlp& mlp, const InputShape& shape, int target_encoded, int outputs) {
  const Network& network = mlp.network();
  const auto embedding_fits = [&](const CategoricalEmbedding& embedding) {
    return shape.has_level_column(embedding.column) &&
           std::cmp_equal(embedding.table_rows.size(),
                          shape.level_columns[embedding.column].levels);
  };
  const std::vector<int>& columns = network.dense_columns;
  const bool dense_fits = columns.empty() ? network.dense == 0 || network.dense == shape.dense
                                          : shape.has_dense_columns(columns);
  return dense_fits &&
         (network.knots.empty() ||
          network.knots == (columns.empty() ? shape.knots : shape.knots_of(columns))) &&
         (network.sparse == 0 ? network.embedding_bag_width == 0
                              : network.sparse == shape.sparse) &&
         network.target_encoded == target_encoded && network.outputs == outputs &&
         std::ranges::all_of(network.categorical_embeddings, embedding_fits);
}

void fields(Archive& archive, TrainedMlp& mlp) {
  Network network = archive.loading() ? Network() : mlp.network();
  Buffer parameters = archive.loading() ? Buffer() : mlp.parameters();
  archive("network", network);
  archive_parameters(archive, network, parameters);
  if (archive.loading()) mlp = {network, std::move(parameters)};
}

}  // namespace tabmlp
