#include "tabmlp/model.h"

#include <algorithm>

#include "ensemble/parts.h"
#include "ensemble/predictor.h"

namespace tabmlp {
namespace {

std::vector<LayerSummary> summarise_layers(const Network& network) {
  const Layout layout(network);
  const auto count = [&](Part part, int layer = 0) { return layout(part, layer).count(); };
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
    std::size_t values = 0;  // a, A and one increment between each two knots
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

}  // namespace

Predictions Model::predict(const Table& table, const PredictOptions& options,
                           const Context& context) const {
  Predictor predictor(*this, options);
  Predictions predictions = predictor.predict(table, context);
  predictor.report(context);
  return predictions;
}

std::vector<std::string> Model::targets() const {
  std::vector<std::string> names;
  for (const ColumnSchema* column : parts_->schema.with_role(Role::target)) {
    names.push_back(column->name);
  }
  return names;
}

const std::vector<std::string>& Model::classes() const { return parts_->target.class_labels; }
const std::string& Model::metric() const { return parts_->options.metric.value(); }
const Options& Model::options() const { return parts_->options; }
const std::vector<Curve>& Model::history() const { return parts_->history; }
const std::optional<Validation>& Model::validation() const { return parts_->validation; }

const std::vector<std::string>& Model::warnings() const { return parts_->warnings; }

std::vector<SettingSummary> Model::settings() const {
  std::vector<SettingSummary> settings;
  for (const Member& member : parts_->members) {
    if (settings.empty() || settings.back().name != member.setting) {
      settings.push_back({member.setting, 0, 0, summarise_layers(member.network)});
    }
    ++settings.back().members;
    settings.back().share += member.share;
  }
  return settings;
}

}  // namespace tabmlp
