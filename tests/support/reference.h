#pragma once

// A naive double-precision network, written from the definitions and sharing no code with the
// engine.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "mlp/learner.h"

namespace tabmlp::reference {

using Vector = std::vector<double>;

inline double softplus(double z) { return z > 40 ? z : std::log1p(std::exp(z)); }

inline double activate(Activation kind, double z) {
  switch (kind) {
    case Activation::relu: return std::max(z, 0.0);
    case Activation::leaky_relu: return z > 0 ? z : 0.01 * z;
    case Activation::sigmoid: return 1 / (1 + std::exp(-z));
    case Activation::tanh: return std::tanh(z);
    case Activation::celu:
    case Activation::elu: return z > 0 ? z : std::expm1(z);
    case Activation::selu:
      return 1.0507009873554805 * (z > 0 ? z : 1.6732632423543772 * std::expm1(z));
    case Activation::softplus: return softplus(z);
    case Activation::gelu: return z * (1 + std::erf(z / std::numbers::sqrt2)) / 2;
    case Activation::silu: return z / (1 + std::exp(-z));
    case Activation::mish: return z * std::tanh(softplus(z));
    case Activation::identity: break;
  }
  return z;
}

// `targets` has one value for each output, or a class index.
inline double loss(const Objective& objective, const Vector& outputs, const Vector& targets) {
  if (objective.loss == Loss::cross_entropy) {
    const double top = std::ranges::max(outputs);
    double total = 0;
    for (const double z : outputs) total += std::exp(z - top);
    return std::log(total) + top - outputs[static_cast<std::size_t>(targets[0])];
  }
  double sum = 0;
  for (std::size_t j = 0; j < outputs.size(); ++j) {
    const double z = outputs[j];
    const double y =
        targets.size() == outputs.size() ? targets[j] : targets[0] == static_cast<double>(j);
    const double error = std::abs(z - y);
    const double delta = objective.parameter;
    switch (objective.loss) {
      case Loss::mae: sum += error; break;
      case Loss::huber:
        sum += error < delta ? error * error / 2 : delta * (error - delta / 2);
        break;
      case Loss::pinball:
        sum += error * (y > z ? objective.parameter : 1 - objective.parameter);
        break;
      case Loss::poisson: sum += std::exp(z) - y * z; break;
      case Loss::gamma: sum += std::log(std::exp(z)) + y / std::exp(z); break;
      case Loss::tweedie: {
        const double p = objective.parameter;
        sum += std::pow(std::exp(z), 2 - p) / (2 - p) - y * std::pow(std::exp(z), 1 - p) / (1 - p);
        break;
      }
      case Loss::binary_cross_entropy: sum += y * softplus(-z) + (1 - y) * softplus(z); break;
      case Loss::perceptron: sum += std::max(0.0, y == 1 ? -z : z); break;
      case Loss::mse: sum += error * error; break;
      case Loss::cross_entropy: break;
    }
  }
  return objective.loss == Loss::perceptron ? sum : sum / static_cast<double>(outputs.size());
}

class Mlp {
 public:
  explicit Mlp(const Learner& learner)
      : parameters(learner.state.weights.begin(), learner.state.weights.end()),
        learner_(learner),
        net_(learner.network),
        layout_(net_) {}

  [[nodiscard]] Vector outputs(std::uint32_t row) const {
    Vector values = input(row);
    for (int layer = 0; layer < net_.layers(); ++layer) {
      Vector next;
      for (int unit = 0; unit < net_.outputs_of(layer); ++unit) {
        double z = at(Part::bias, layer, 0, unit);
        if (layer == 0 && net_.embedding_bag_width == 0) z += sparse_sum(row, unit);
        for (std::size_t i = 0; i < values.size(); ++i)
          z += values[i] * at(Part::weight, layer, i, unit);
        if (layer + 1 < net_.layers()) {
          const double mix = net_.learned_mix ? at(Part::mix, layer, 0, unit) : 1;
          z += mix * (activate(net_.activation, z) - z);
        }
        next.push_back(z);
      }
      values = next;
    }
    return values;
  }

  [[nodiscard]] double mean_loss() const {
    const Targets& targets = *learner_.targets;
    double sum = 0;
    for (const std::uint32_t row : learner_.rows) {
      const Vector y(targets.values[row], targets.values[row + 1]);
      sum += (targets.weights.empty() ? 1 : targets.weights[row]) *
             loss(learner_.config.objective, outputs(row), y);
    }
    return sum / static_cast<double>(learner_.rows.size());
  }

  Vector parameters;

 private:
  [[nodiscard]] double at(Part part, int layer, std::size_t row, std::size_t column) const {
    return parameters[layout_(part, layer).at(row) + column];
  }

  [[nodiscard]] double sparse_sum(std::uint32_t row, int unit) const {
    double sum = 0;
    if (net_.sparse == 0) return sum;
    for (const auto& [index, value] : learner_.features.shared->sparse[row]) {
      sum += value * at(Part::sparse, 0, index, unit);
    }
    return sum;
  }

  [[nodiscard]] double numeric_embedding(std::uint32_t row, int index, int lane) const {
    const Inputs& inputs = *learner_.features.shared;
    Vector knots;
    for (int knot = 0; knot < net_.knots[index]; ++knot) {
      knots.push_back(at(Part::numeric_increments, 0, 0,
                         (layout_.first_knots[index] + knot) * kEmbedding + lane));
    }
    std::partial_sum(knots.begin(), knots.end(), knots.begin());
    double value = at(Part::numeric_linear, 0, index, lane) +
                   at(Part::numeric_linear, 0, index, kEmbedding + lane) * inputs.dense[row][index];
    for (int knot = 0; knot < net_.knots[index]; ++knot) {
      const double hat = std::max(0.0, 1 - std::abs(double{inputs.positions[row][index]} - knot));
      value += knots[knot] * (hat - 1.0 / net_.knots[index]);
    }
    return value;
  }

  [[nodiscard]] Vector input(std::uint32_t row) const {
    const Features& features = learner_.features;
    Vector values;
    for (int unit = 0; unit < net_.embedding_bag_width; ++unit)
      values.push_back(sparse_sum(row, unit));
    for (const CategoricalEmbedding& embedding : net_.categorical_embeddings) {
      const int table_row = embedding.table_rows[features.shared->levels[row][embedding.column]];
      for (int lane = 0; lane < kEmbedding; ++lane)
        values.push_back(at(Part::categorical, 0, table_row, lane));
    }
    for (int index = 0; index < net_.numeric_embeddings(); ++index) {
      for (int lane = 0; lane < net_.numeric_width; ++lane)
        values.push_back(numeric_embedding(row, index, lane));
    }
    values.insert(values.end(), features.shared->dense[row],
                  features.shared->dense[row] + net_.dense);
    values.insert(values.end(), features.target_encoded[row],
                  features.target_encoded[row] + net_.target_encoded);
    for (std::size_t i = 0; net_.input_scale && i < values.size(); ++i)
      values[i] *= at(Part::scale, 0, 0, i);
    return values;
  }

  const Learner& learner_;
  const Network& net_;
  Layout layout_;
};

}  // namespace tabmlp::reference
