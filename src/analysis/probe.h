#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "base/thread_pool.h"
#include "ensemble/column_predictor.h"
#include "ensemble/parts.h"
#include "metrics/labels.h"
#include "schema/rows.h"
#include "tabmlp/explain.h"

// Looks inside a trained model: the activations of its layers, permutation importance and partial
// dependence. Throughout, `features` holds one typed column for each feature of the model's schema.
namespace tabmlp {

// The leading member is the network with the largest weight in the ensemble. This names it, as
// "member 2 of 5 (setting a)".
std::string describe_leading_member(const ModelParts& parts);

// The leading member's number of layers, including the output layer.
int leading_layers(const ModelParts& parts);
// Returns the outputs [row][unit] of one layer of the leading member. Layers count from 1.
Matrix<float> layer_outputs(const ModelParts& parts, std::span<const Values> features, int layer,
                            ThreadPool& pool);

// Measures how a model's predictions change when one column of some labelled rows is altered. That
// takes many forward passes, so it works on a sample of the rows that fits a budget.
class Probe {
 public:
  static constexpr int kShuffles = 5;

  // Samples as many labelled rows as it can while kShuffles shuffles of each of `columns` columns
  // cost about `flops` operations. If that leaves too few rows, it uses the heaviest member in
  // place of the whole ensemble, and so affords more.
  Probe(const ModelParts& parts, std::span<const Values> features, const TargetColumns& targets,
        std::size_t columns, double flops, ThreadPool& pool, const Context& context);

  // Describes what the measurements rest on, such as "500 of the 9000 rows".
  [[nodiscard]] const std::string& scope() const { return scope_; }
  // Whether every labelled row and the whole ensemble are used.
  [[nodiscard]] bool is_complete() const { return complete_; }
  // The feature columns of the sampled rows.
  [[nodiscard]] const std::vector<Values>& features() const { return features_; }

  // Returns the permutation importance of the features with these indices, the largest first.
  std::vector<Importance> importances(std::span<const std::size_t> features);

  // Returns one point of a partial dependence curve: the mean prediction [class or target] when the
  // feature is set to `value` in every row. For a categorical feature, `value` is the code of a
  // level in features().
  std::vector<double> mean_prediction(std::size_t feature, double value);

 private:
  ColumnPredictor& predictor(int thread);

  const ModelParts& parts_;
  ThreadPool& pool_;
  const Context& context_;
  std::optional<Ensemble> only_member_;  // It is set if one member stands in for all.
  std::vector<Values> features_;
  std::optional<FirstLayers> first_layers_;
  std::vector<std::optional<ColumnPredictor>> predictors_;  // One for each thread.
  Labels labels_;
  std::string scope_;
  bool complete_ = true;
};

}  // namespace tabmlp
