#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "base/thread_pool.h"
#include "ensemble/parts.h"
#include "metrics/labels.h"
#include "schema/rows.h"
#include "tabmlp/explain.h"

namespace tabmlp {

// The leading member is the network with the largest weight in the ensemble or, if there is no
// network, the member with the largest weight. This names it, as "member 2 of 5 (setting a)".
std::string describe_leading_member(const ModelParts& parts);

// The number of the leading member's layers, which is 0 if it is not a network.
int leading_layers(const ModelParts& parts);
// The leading member's outputs of layer `layer` (from 1), [row][unit].
Matrix<float> layer_outputs(const ModelParts& parts, std::span<const Values> features, int layer,
                            ThreadPool& pool);

// Asks a model what it would predict if columns of some labelled rows were different.
class Probe {
 public:
  static constexpr int kShuffles = 5;

  // It takes as many of `rows` as let kShuffles shuffles of `columns` columns cost about `flops`,
  // and only the leading member where the whole blend would leave too few.
  Probe(const ModelParts& parts, std::span<const Values> features, const TargetColumns& targets,
        std::size_t columns, double flops, ThreadPool& pool, const Context& context);

  // What was used, as "500 of the 9000 rows".
  [[nodiscard]] const std::string& scope() const { return scope_; }
  [[nodiscard]] bool is_complete() const { return complete_; }
  [[nodiscard]] const std::vector<Values>& features() const { return features_; }  // of its rows

  // Of the given features, the largest first.
  std::vector<Importance> importances(std::span<const std::size_t> features);

  // The mean prediction [width] with one feature set, in every row, to a number or a level's code.
  std::vector<double> mean_prediction(std::size_t feature, double value);

 private:
  [[nodiscard]] std::vector<double> predict(std::span<const Values> features,
                                            ThreadPool& pool) const;

  const ModelParts& parts_;
  ThreadPool& pool_;
  const Context& context_;
  std::optional<Ensemble> only_member_;
  std::vector<Values> features_;
  Labels labels_;
  std::string scope_;
  bool complete_ = true;
};

}  // namespace tabmlp
