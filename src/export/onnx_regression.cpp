#include "export/onnx_regression.h"

#include <cmath>

#include "export/onnx_members.h"

namespace tabmlp::onnx {
namespace {

Tensor each_scale(Graph& g, const TargetTransform& target, double TargetScale::*field) {
  return g.constant(each_field(target.scales, field));
}

// Mirrors TargetTransform::scaled.
Tensor scaled(Graph& g, const TargetTransform& target, Tensor values) {
  if (target.logarithm) values = g("Log", {g("Add", {values, g.scalar(1.0)})});
  return g("Div", {g("Sub", {values, each_scale(g, target, &TargetScale::centre)}),
                   each_scale(g, target, &TargetScale::deviation)});
}

// Interpolates tables [target][bin] at each row's position among the bins. A value is its target's
// first entry, plus each step to the next entry times the fraction of that step which the row is
// past.
class BinInterpolator {
 public:
  BinInterpolator(Graph& graph, const Distribution& distribution, std::size_t targets,
                  const Tensor& estimates)
      : g_(graph), targets_(targets), bins_(distribution.bins(targets)) {
    // Each target's last step is a dummy of no height, so that one bin needs no case of its own.
    std::vector<double> centres = distribution.centres;
    centres.resize(targets * bins_);
    const Tensor past = g_("Sub", {g_.unsqueeze(estimates, 2), table(centres)});
    const Tensor lengths = table(steps(centres));
    const Tensor within =
        g_("Div", {g_("Max", {past, g_.scalar(0.0)}), g_("Max", {lengths, g_.scalar(1e-300)})});
    fractions_ = g_("Where", {g_("Less", {past, lengths}), within, g_.scalar(1.0)});
  }

  Tensor operator()(const std::vector<double>& values) {
    std::vector<double> firsts;
    for (std::size_t at = 0; at < values.size(); at += bins_) firsts.push_back(values[at]);
    const Tensor climbed = g_("Mul", {fractions_, table(steps(values))});
    return g_("Add", {g_("ReduceSum", {climbed, g_.scalar<std::int64_t>(2)}, {{"keepdims", 0}}),
                      g_.constant(firsts)});
  }

 private:
  Tensor table(const std::vector<double>& values) {
    return g_.constant(values,
                       {static_cast<std::int64_t>(targets_), static_cast<std::int64_t>(bins_)});
  }

  [[nodiscard]] std::vector<double> steps(const std::vector<double>& values) const {
    std::vector<double> steps(values.size());
    for (std::size_t at = 0; at < steps.size(); ++at)
      steps[at] = (at + 1) % bins_ == 0 ? 0 : values[at + 1] - values[at];
    return steps;
  }

  Graph& g_;
  std::size_t targets_, bins_;
  Tensor fractions_;  // [N][target][bin]
};

Tensor factors(Graph& g, const Distribution& distribution, const EncodedInputs& inputs,
               const Tensor& estimates, BinInterpolator& interpolate, std::size_t targets) {
  if (distribution.networks.empty()) return g.scalar(1.0);
  const std::size_t bins = distribution.bins(targets);
  std::vector<double> positions(targets * bins);
  for (std::size_t at = 0; at < positions.size(); ++at)
    positions[at] = position_input(static_cast<double>(at % bins), bins);
  const Tensor u =
      g.cast(g.clamp<double>(estimates, {-kLargestInput}, {kLargestInput}), Type::float32);
  const std::vector<Tensor> own = {g.cast(interpolate(positions), Type::float32),
                                   smooth_clip(g, u)};
  std::vector<Tensor> outputs;
  for (const TrainedMlp& network : distribution.networks)
    outputs.push_back(network_outputs(g, inputs, own, network));
  const Tensor mean = g.clamp<double>(g.cast(g("Mean", outputs), Type::float64),
                                      {-kLargestLogFactor}, {kLargestLogFactor});
  return g("Exp", {g("Mul", {mean, g.scalar(distribution.shrinkage)})});
}

// Mirrors Growth::at.
Tensor growth(Graph& g, const std::vector<Growth>& growths, const Tensor& predictions) {
  if (growths.empty()) return g.scalar(1.0);
  const Tensor ratio = g("Div", {g("Max", {predictions, g.scalar(0.0)}),
                                 g.constant(each_field(growths, &Growth::offset))});
  return g("Pow",
           {g("Add", {ratio, g.scalar(1.0)}), g.constant(each_field(growths, &Growth::power))});
}

Tensor within_limits(Graph& g, const Distribution& distribution, const EncodedInputs& inputs,
                     const Tensor& predictions, Tensor values) {
  if (distribution.floors.empty()) return values;
  const Tensor whole =
      g("Greater", {g.constant(Integers(distribution.whole.begin(), distribution.whole.end())),
                    g.scalar<std::int64_t>(0)});
  values = g("Where", {whole, g("Round", {values}), values});
  values = g("Max", {values, g("Min", {g.constant(distribution.floors), predictions})});
  values = g("Min", {values, g("Max", {g.constant(distribution.ceilings), predictions})});
  // The sign of an exposure is 0 or 1, and it is not a number if the exposure is missing.
  return inputs.exposure.empty() ? values : g("Mul", {values, g("Sign", {inputs.exposure})});
}

}  // namespace

Tensor finish(Graph& g, const TargetTransform& target, const Tensor& estimates) {
  Tensor values = g("Mul", {estimates, each_scale(g, target, &TargetScale::deviation)});
  values = g("Add", {values, each_scale(g, target, &TargetScale::centre)});
  if (target.logarithm)
    values = g("Sub", {g("Exp", {g("Min", {values, g.scalar(709.0)})}), g.scalar(1.0)});
  std::vector<double> floors;
  for (const TargetScale& scale : target.scales)
    floors.push_back(scale.never_negative ? 0 : -HUGE_VAL);
  return g("Max", {values, g.constant(floors)});
}

std::vector<Tensor> quantiles(Graph& g, const Distribution& distribution,
                              const TargetTransform& target, const EncodedInputs& inputs,
                              const Tensor& predictions, std::span<const double> levels) {
  const Tensor estimates = scaled(g, target, predictions);
  BinInterpolator interpolate(g, distribution, target.width(), estimates);
  const Tensor factor =
      g("Mul", {factors(g, distribution, inputs, estimates, interpolate, target.width()),
                growth(g, distribution.growths, predictions)});
  std::vector<Tensor> all;
  for (const double level : levels) {
    const Tensor residual =
        interpolate(distribution.residual_quantile(target.width(), level).values);
    const Tensor values = finish(g, target, g("Add", {estimates, g("Mul", {factor, residual})}));
    all.push_back(within_limits(g, distribution, inputs, predictions, values));
  }
  return all;
}

}  // namespace tabmlp::onnx
