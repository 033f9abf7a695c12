#include "ensemble/naive_bayes.h"

#include <cmath>

namespace tabmlp {

TrainedMlp fit_member(const NaiveBayesConfig& config, const Encoded& encoded, RowSpan rows) {
  Network network;
  network.sparse = encoded.encoder.shape().sparse;
  network.outputs = encoded.target.outputs();
  const Layout layout(network);
  const Block& terms = layout(Part::sparse);
  Buffer parameters(layout.size);

  // The parameters first hold the total weight of each term in each class.
  std::vector<double> class_rows(network.outputs, 1);
  std::vector<double> class_totals(network.outputs, double{config.smoothing} * network.sparse);
  for (const std::uint32_t row : rows) {
    const auto k = static_cast<std::size_t>(*encoded.targets.values[row]);
    const float weight = encoded.targets.weight_of(row);
    class_rows[k] += weight;
    for (const auto& [term, value] : encoded.inputs.sparse[row]) {
      parameters[terms.at(term) + k] += weight * value;
      class_totals[k] += weight * value;
    }
  }
  for (int k = 0; k < network.outputs; ++k) {
    parameters[layout(Part::bias).offset + k] = static_cast<float>(std::log(class_rows[k]));
    for (int term = 0; term < network.sparse; ++term) {
      float& parameter = parameters[terms.at(term) + k];
      parameter = static_cast<float>(std::log((parameter + config.smoothing) / class_totals[k]));
    }
  }
  return {network, std::move(parameters)};
}

}  // namespace tabmlp
