#include "ensemble/distribution.h"

#include <algorithm>
#include <cmath>

#include "base/statistics.h"
#include "encode/numeric_encoder.h"
#include "ensemble/mlp_member.h"

namespace tabmlp {
namespace {

double position_among(std::span<const double> centres, double value) {
  const auto above = std::ranges::upper_bound(centres, value);
  if (above == centres.begin()) return 0;
  const double fraction = above == centres.end() ? 0 : (value - above[-1]) / (*above - above[-1]);
  return static_cast<double>(above - centres.begin() - 1) + (fraction < 1 ? fraction : 0);
}

std::vector<double> factors_of(const Distribution& distribution, const TargetTransform& target,
                               const Inputs& inputs, std::span<const double> predictions,
                               ThreadPool& pool, const Context& context) {
  std::vector<double> factors(predictions.size());
  Features features{&inputs, {0, 2 * target.width()}};
  if (!distribution.networks.empty())
    features.target_encoded.values = distribution.network_inputs(target, predictions);
  for (const TrainedMlp& network : distribution.networks) {
    const Matrix<float> outputs = network.predict(features, all_rows(inputs.rows), pool, context);
    for (std::size_t i = 0; i < factors.size(); ++i)
      factors[i] += outputs.values[i] / static_cast<double>(distribution.networks.size());
  }
  for (double& factor : factors) {
    factor = std::exp(distribution.shrinkage *
                      std::clamp(factor, -kLargestLogFactor, kLargestLogFactor));
  }
  for (std::size_t i = 0; !distribution.growths.empty() && i < factors.size(); ++i)
    factors[i] *= distribution.growths[i % target.width()].at(predictions[i]);
  return factors;
}

}  // namespace

std::vector<double> Distribution::positions(const TargetTransform& target,
                                            std::span<const double> predictions) const {
  const std::size_t targets = target.width();
  const std::size_t count = centres.size() / targets;
  std::vector<double> positions(predictions.size());
  for (std::size_t i = 0; i < positions.size(); ++i) {
    positions[i] = position_among(std::span(centres).subspan(i % targets * count, count),
                                  target.scaled(predictions[i], i % targets));
  }
  return positions;
}

std::vector<float> Distribution::network_inputs(const TargetTransform& target,
                                                std::span<const double> predictions) const {
  const std::size_t targets = target.width();
  const std::vector<double> places = positions(target, predictions);

  Matrix<float> inputs(predictions.size() / targets, 2 * targets);
  for (std::size_t i = 0; i < predictions.size(); ++i) {
    float* row = inputs[i / targets] + i % targets;
    const double scaled = target.scaled(predictions[i], i % targets);
    row[0] = static_cast<float>(position_input(places[i], bins(targets)));
    row[targets] =
        static_cast<float>(smooth_clip(std::clamp(scaled, -kLargestInput, kLargestInput)));
  }
  return std::move(inputs.values);
}

Matrix<double> Distribution::residual_quantile(std::size_t targets, double level) const {
  Matrix<double> table(targets, bins(targets));
  const std::size_t count = residuals.size() / table.values.size();
  for (std::size_t i = 0; i < table.values.size(); ++i)
    table.values[i] = quantile(std::span(residuals).subspan(i * count, count), level);
  return table;
}

std::vector<double> Distribution::quantiles(const TargetTransform& target, const Inputs& inputs,
                                            std::span<const double> predictions,
                                            std::span<const double> levels, ThreadPool& pool,
                                            const Context& context) const {
  const std::size_t targets = target.width();
  const std::vector<double> places = positions(target, predictions);
  const std::vector<double> factors = factors_of(*this, target, inputs, predictions, pool, context);
  Matrix<double> result(predictions.size(), levels.size());
  std::vector<double> values(predictions.size());
  for (std::size_t level = 0; level < levels.size(); ++level) {
    const Matrix<double> table = residual_quantile(targets, levels[level]);
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = target.scaled(predictions[i], i % targets) +
                  factors[i] * interpolate_bins({table[i % targets], table.width}, places[i]);
    }
    target.finish(values);
    for (std::size_t i = 0; i < values.size(); ++i) {
      const std::size_t j = i % targets;
      double& value = result[i][level] = values[i];
      if (floors.empty()) continue;
      // A trend may take the prediction past a limit, and the limit then moves with it.
      value =
          std::clamp(whole[j] != 0 ? std::nearbyint(value) + 0.0 : value,
                     std::min(floors[j], predictions[i]), std::max(ceilings[j], predictions[i]));
      if (!inputs.exposure.empty() && inputs.exposure[i / targets] == 0) value = 0;
    }
  }
  return std::move(result.values);
}

void fields(Archive& archive, Growth& growth) {
  archive("power", growth.power);
  archive("offset", growth.offset);
}

void archive_distribution(Archive& archive, Distribution& distribution, std::size_t targets) {
  archive("residuals", distribution.residuals);
  archive("growths", distribution.growths);
  archive("bin_centres", distribution.centres);
  archive("scale_networks", distribution.networks);
  archive("scale_shrinkage", distribution.shrinkage);
  archive("floors", distribution.floors);
  archive("ceilings", distribution.ceilings);
  archive("whole", distribution.whole);
  const std::size_t bins = distribution.bins(targets);
  const std::size_t limits = distribution.floors.size();
  const std::span centres(distribution.centres);
  bool sorted = centres.size() % targets == 0;
  for (std::size_t at = 0; sorted && at < centres.size(); at += bins) {
    sorted =
        std::ranges::is_sorted(centres.subspan(at, bins)) &&
        std::ranges::all_of(centres.subspan(at, bins), [](double x) { return std::isfinite(x); });
  }
  archive.require(sorted && distribution.residuals.size() % (targets * bins) == 0 &&
                      (limits == 0 || limits == targets) &&
                      distribution.ceilings.size() == limits &&
                      distribution.whole.size() == limits && distribution.growths.size() == limits,
                  "residuals");
}

}  // namespace tabmlp
