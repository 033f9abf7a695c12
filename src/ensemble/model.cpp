#include "tabmlp/model.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/fail.h"
#include "ensemble/parts.h"
#include "ensemble/predictor.h"

namespace tabmlp {

Predictions ModelParts::to_predictions(std::vector<double> values) const {
  const std::size_t width = target.width();
  Predictions predictions;
  predictions.rows = values.size() / width;
  for (std::size_t row = 0; target.is_classes() && row < predictions.rows; ++row) {
    const double* first = &values[row * width];
    predictions.labels.push_back(
        std::isnan(*first) ? -1 : static_cast<std::int32_t>(target.decision({first, width})));
  }
  predictions.values = std::move(values);
  return predictions;
}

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
std::optional<std::size_t> Model::positive() const {
  return parts_->target.decision.positive_of(classes().size());
}
std::optional<double> Model::threshold() const { return parts_->target.decision.threshold; }
const std::vector<double>& Model::costs() const { return parts_->target.decision.costs; }

std::size_t Model::label_of(std::span<const double> probabilities) const {
  if (!is_classifier() || probabilities.size() != classes().size())
    fail<UsageError>("a label needs one probability for each of a classifier's classes");
  return parts_->target.decision(probabilities);
}

const std::string& Model::metric() const { return parts_->options.metric.value(); }
const Options& Model::options() const { return parts_->options; }
const std::vector<Curve>& Model::history() const { return parts_->history; }
const std::optional<Validation>& Model::validation() const { return parts_->validation; }

const std::vector<std::string>& Model::warnings() const { return parts_->warnings; }

std::vector<SettingSummary> Model::settings() const {
  std::vector<SettingSummary> settings;
  for (const Member& member : parts_->members) {
    if (settings.empty() || settings.back().name != member.setting) {
      settings.push_back(
          {member.setting, 0, 0,
           std::visit([](const auto& kind) { return summarise(kind); }, member.predictor)});
    }
    ++settings.back().members;
    settings.back().share += member.weight;
  }
  return settings;
}

std::vector<std::string> Model::generated_features() const {
  const Encoder& encoder = parts_->encoder;
  std::vector<double> weights(encoder.numerics.size());
  for (const Member& member : parts_->members) {
    for (int input = 0;
         member.mlp() != nullptr && input < member.mlp()->network().numeric_embeddings(); ++input)
      weights[member.mlp()->network().dense_column(input)] += member.weight;
  }
  std::multimap<double, const Formula*, std::greater<>> ranked;
  for (int column = 0; column < std::ssize(weights); ++column) {
    if (weights[column] > 0 && encoder.formula_of(column) != nullptr)
      ranked.emplace(weights[column], encoder.formula_of(column));
  }
  const auto features = parts_->schema.with_role(Role::feature);
  std::vector<std::string> names;
  names.reserve(ranked.size());
  for (const auto& [weight, formula] : ranked) names.push_back(formula->text(features));
  return names;
}

}  // namespace tabmlp
