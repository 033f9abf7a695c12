#pragma once

#include <optional>
#include <string>
#include <vector>

#include "objective/target_transform.h"
#include "tabmlp/export.h"

// Chooses the columns of a table of predictions.
namespace tabmlp {

struct OutputColumn {
  enum class Kind { copy, label, probability, value, low, high, quantile };

  std::string name;
  Kind kind;
  std::size_t index = 0;  // The class, the target, or the place in a row's [target][quantile].
  std::string source{};   // The input column to copy.
};

// Whether the user's choice of a metric, if any, shows that they need probabilities.
bool needs_probabilities(const std::optional<std::string>& metric);

// `input` is the table to predict, or its first rows. `by_metric` is from needs_probabilities().
// Throws UsageError if the options do not suit the model, the input or each other.
std::vector<OutputColumn> choose_columns(const Schema& schema, const TargetTransform& target,
                                         const Table& input, const OutputOptions& options,
                                         bool by_metric, const Context& context);

}  // namespace tabmlp
