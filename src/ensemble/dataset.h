#pragma once

#include <optional>
#include <span>
#include <vector>

#include "ensemble/preset.h"
#include "metrics/labels.h"

// The encoded table, labels and folds that all members are fitted on.
namespace tabmlp {

// A table made ready for training. The rows of a separate validation table follow its own.
struct Dataset {
  // Fits the preprocessors and encodes the rows of `features`. `target` has its classes already.
  Dataset(Options given_options, Schema given_schema, const TargetTransform& target,
          Labels given_labels, ValidationPlan given_plan, std::span<const Values> features,
          ThreadPool& pool, const Context& context);

  Options options;  // They are resolved, with the task, metric and validation that were chosen.
  Preset preset;
  Metric metric;
  Schema schema;
  Labels labels;
  ValidationPlan plan;
  // Each fold that is forward in time has an encoding of its own. Those come first, as their folds
  // do. The last is fitted on all training rows, and is the model's.
  std::vector<Encoded> encodings;
  std::vector<MemberConfig> configs;         // The preset's, for this table.
  std::vector<FeatureSelection> selections;  // One for each split, or none under a plain preset.
  // If the table is a sample, this is how many rows of the whole there are for each of its own.
  std::optional<double> sample_ratio;

  [[nodiscard]] const Encoded& encoded() const { return encodings.back(); }
  [[nodiscard]] const Encoded& encoded(std::size_t fold) const {
    return plan.folds[fold].forward ? encodings[fold] : encoded();
  }
  // The number of training rows in the whole table.
  [[nodiscard]] double training_rows() const {
    return static_cast<double>(plan.training.size()) * sample_ratio.value_or(1);
  }
};

}  // namespace tabmlp
