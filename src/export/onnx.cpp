// Exports a whole model as one ONNX graph. The nodes mirror each member's forward pass,
// TargetTransform, Ensemble and Distribution, so a change to any of those must be repeated here or
// in the other onnx files. N is the number of rows.

#include <algorithm>

#include "base/fail.h"
#include "ensemble/parts.h"
#include "ensemble/predictor.h"
#include "export/onnx_members.h"
#include "export/onnx_regression.h"
#include "tabmlp/export.h"

namespace tabmlp {
namespace onnx {
namespace {

constexpr const char* kPrediction = "prediction";
constexpr const char* kProbabilities = "probabilities";

// The names of the outputs for the quantiles that levels_of() lists.
std::vector<std::string> level_names(const PredictOptions& options) {
  std::vector<std::string> names;
  for (const double level : options.quantiles)
    names.push_back(fmt::format("{}_q{}", kPrediction, level));
  if (options.interval) names.insert(names.end(), {"prediction_low", "prediction_high"});
  return names;
}

// Mirrors TargetTransform::add_estimate: applies the inverse link to outputs [N][output], and
// returns estimates [N][class or target] as doubles.
Tensor estimate(Graph& g, const TargetTransform& target, const Tensor& outputs,
                const Member& member) {
  if (!target.is_classes()) {
    Tensor values = g.cast(outputs, Type::float64);
    if (target.objective.traits().link == Link::log)
      values = g("Exp", {g("Min", {values, g.scalar(700.0)})});
    if (!target.clips(member.may_clip())) return values;
    return g.clamp(values, each_field(target.scales, &TargetScale::low),
                   each_field(target.scales, &TargetScale::high));
  }
  Tensor logits = g("Div", {outputs, g.scalar(static_cast<float>(member.temperature))});
  // Every case ends in a softmax. A single logit z becomes the pair (0, z), and one-against-rest
  // logits become log-probabilities, which the softmax then normalises.
  if (target.outputs() == 1) {
    logits = g("Mul", {logits, g.constant(std::vector{0.F, 1.F})});
  } else if (target.objective.traits().link == Link::logit) {
    logits = g("Neg", {g("Softplus", {g("Neg", {logits})})});
  }
  return g.cast(g("Softmax", {logits}), Type::float64);
}

// Mirrors Calibration::apply.
Tensor calibrated(Graph& g, const Calibration& calibration, const Tensor& probabilities) {
  if (calibration.factors.empty()) return probabilities;
  const Tensor powers = g("Pow", {probabilities, g.scalar(calibration.exponent)});
  const Tensor weights = g("Mul", {powers, g.constant(calibration.factors)});
  return g("Div", {weights, g("ReduceSum", {weights, g.scalar<std::int64_t>(1)})});
}

// Mirrors Decision, and returns each row's class [N].
Tensor decide(Graph& g, const Decision& decision, const Tensor& probabilities,
              std::size_t classes) {
  std::vector<double> costs = decision.costs;
  costs.resize(classes, 1);
  const std::size_t positive = decision.positive_of(classes).value_or(0);
  if (decision.threshold) costs[positive] = -1;
  Tensor best =
      g("ArgMax", {g("Mul", {probabilities, g.constant(costs)})}, {{"axis", 1}, {"keepdims", 0}});
  if (!decision.threshold) return best;
  const Tensor index = g.scalar(static_cast<std::int64_t>(positive));
  const Tensor own =
      g("Squeeze", {g("Gather", {probabilities, index}, {{"axis", 1}}), g.scalar<std::int64_t>(1)});
  return g("Where", {g("Less", {own, g.scalar(*decision.threshold)}), best, index});
}

// These two mirror Ensemble::finish on the weighted mean of the estimates, and declare the outputs.
void add_class_outputs(Graph& g, const ModelParts& parts, const Tensor& blend) {
  const TargetTransform& target = parts.target;
  const auto width = static_cast<std::int64_t>(target.width());
  const Tensor scaled =
      g("Mul", {calibrated(g, parts.calibration, blend), g.scalar(1 - parts.smoothing)});
  const Tensor probabilities =
      g("Add", {scaled, g.scalar(parts.smoothing / static_cast<double>(width))});
  const Tensor label = decide(g, target.decision, probabilities, target.width());
  g.output(kPrediction, g("Gather", {g.constant(target.class_labels), label}), Type::string);
  g.output(kProbabilities, probabilities, Type::float64, width);
  for (std::int64_t k = 0; k < width; ++k)
    g.add_metadata(fmt::format("class {}", k), target.class_labels[k]);
}

void add_number_outputs(Graph& g, const Model& model, const EncodedInputs& inputs,
                        const Tensor& blend, const PredictOptions& options) {
  const TargetTransform& target = model.parts().target;
  const auto output = [&, width = std::ssize(target.scales)](const std::string& name,
                                                             const Tensor& values) {
    if (width > 1) return g.output(name, values, Type::float64, width);
    g.output(name, g("Squeeze", {values, g.scalar<std::int64_t>(1)}), Type::float64);
  };
  Tensor predictions = finish(g, target, blend);
  if (!inputs.exposure.empty()) predictions = g("Mul", {predictions, inputs.exposure});
  output(kPrediction, predictions);

  const std::vector<std::string> names = level_names(options);
  if (names.empty()) return;
  std::vector<Tensor> values = quantiles(g, model.parts().distribution, target, inputs, predictions,
                                         levels_of(options, model));
  if (options.interval && widens_intervals(target)) {
    values.end()[-2] = g("Min", {values.end()[-2], predictions});
    values.back() = g("Max", {values.back(), predictions});
  }
  for (std::size_t i = 0; i < names.size(); ++i) output(names[i], values[i]);
}

}  // namespace
}  // namespace onnx

std::string to_onnx(const Model& model) { return to_onnx(model, {}); }

std::string to_onnx(const Model& model, const PredictOptions& options) {
  using namespace onnx;
  check_levels(options, model.is_classifier());
  const ModelParts& parts = model.parts();
  const auto features = parts.schema.with_role(Role::feature);
  if (parts.encoder.matrix) fail("a model of a sparse matrix cannot be exported to ONNX");
  if (!parts.encoder.texts.empty()) {
    fail(
        "the text column '{}' cannot be exported: no standard ONNX operator splits and folds words "
        "as the model does. Train with --ignore on it, or predict with tabmlp's library",
        features[parts.encoder.texts[0].source]->name);
  }
  // An input is named after its column. If that name is empty or is an output's, it gets a suffix.
  std::vector<std::string> names;
  std::vector<std::string> unusable = level_names(options);
  unusable.insert(unusable.end(), {"", kPrediction, kProbabilities});
  std::set<std::string> taken(unusable.begin(), unusable.end());
  for (const ColumnSchema* feature : features) taken.insert(names.emplace_back(feature->name));
  for (std::string& name : names) {
    if (std::ranges::count(unusable, name) == 0) continue;
    while (!taken.insert(name += "_input").second) continue;
  }

  Graph g(taken);
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (names[column] != features[column]->name)
      g.add_metadata("input for " + features[column]->name, names[column]);
  }
  const EncodedInputs inputs = encode_inputs(g, parts.encoder, names);
  std::vector<Tensor> weighted;
  // The outputs of the members that are averaged into the next estimate; see Ensemble::averaged_at.
  std::vector<Tensor> outputs;
  for (std::size_t index = 0; index < parts.members.size(); ++index) {
    const Member& member = parts.members[index];
    outputs.push_back(member_outputs(g, inputs, member));
    if (parts.averaged_at(index) == 0) continue;
    const Tensor weight = g.scalar(member.weight * static_cast<double>(outputs.size()));
    weighted.push_back(g("Mul", {estimate(g, parts.target, g("Mean", outputs), member), weight}));
    outputs.clear();
  }
  if (!inputs.trend.empty()) weighted.push_back(inputs.trend);
  const Tensor blend = g("Sum", weighted);
  model.is_classifier() ? add_class_outputs(g, parts, blend)
                        : add_number_outputs(g, model, inputs, blend, options);
  return g.bytes();
}

}  // namespace tabmlp
