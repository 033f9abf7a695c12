#pragma once

#include <optional>
#include <span>

#include "ensemble/dataset.h"

// Random folds let a model fill in between the dates that it has seen, which is easier than
// predicting later ones. These find out whether that flatters the score of a table with dates.
namespace tabmlp {

// Trains one small network on a sample of the earlier rows. Returns its score on the latest rows if
// it does clearly worse on those than on earlier ones that were held out at random.
std::optional<ForwardScore> check_forward(const Dataset& dataset, std::span<const Values> features,
                                          const TargetColumns& target_columns, ThreadPool& pool,
                                          const Context& context);

// Returns that score if it is also clearly worse than the model's own validation.
std::optional<ForwardScore> if_clearly_worse(const std::optional<ForwardScore>& forward,
                                             Metric metric, const Validation& validation);

}  // namespace tabmlp
