#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tabmlp/train.h"

// What is wrong with a model, as far as its scores can tell.
namespace tabmlp {

// `training_constant` is what a constant scores on the rows of the model's `training` score.
std::vector<std::string> training_warnings(const TrainedModel& model,
                                           const Scores& training_constant);

// For a model's scores on other rows, beside a constant's on the same rows.
std::optional<std::string> evaluation_warning(const Model& model, const Validation& result);

}  // namespace tabmlp
