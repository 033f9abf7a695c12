#include "mlp/inference.h"

#include <numeric>

#include "mlp/cpu/denormals.h"

namespace tabmlp {

TrainedMlp::TrainedMlp(const Network& network, Buffer parameters)
    : parameters_(std::make_shared<Buffer>(std::move(parameters))),
      mlp_(std::make_shared<cpu::Mlp>(cpu::best_kernels(), network, parameters_->data(), false)) {}

Matrix<float> TrainedMlp::predict(const Features& features, RowSpan rows, ThreadPool& pool,
                                  const Context& context, std::optional<int> layer) const {
  Matrix<float> values(rows.size(), network().outputs_of(layer.value_or(network().layers() - 1)));
  for_each_chunk(rows, pool, context, [&](std::size_t first, RowSpan chunk) {
    Workspace workspace;
    predict(features, chunk, workspace, values[first], layer);
  });
  return values;
}

double mean_loss(const Objective& objective, const float* outputs, int width, RowSpan rows,
                 const Targets& targets, double temperature) {
  std::vector<float> losses(rows.size());
  Buffer scratch(2 * cpu::kLossRows * width);
  const cpu::FlushDenormals flush;
  cpu::best_kernels().losses({.objective = objective,
                              .outputs = {outputs, static_cast<std::size_t>(width)},
                              .width = width,
                              .rows = rows,
                              .targets = &targets,
                              .output_scale = static_cast<float>(1 / temperature),
                              .losses = losses.data(),
                              .scratch = scratch.data()});
  double weight = targets.weights.empty() ? static_cast<double>(rows.size()) : 0;
  for (std::size_t r = 0; !targets.weights.empty() && r < rows.size(); ++r) {
    weight += targets.weights[rows[r]];
  }
  return std::reduce(losses.begin(), losses.end(), 0.0) / weight;
}

}  // namespace tabmlp
