#pragma once

#include <optional>
#include <string>
#include <vector>

#include "metrics/labels.h"
#include "tabmlp/train.h"

// What is wrong with a model, as far as its scores can tell.
namespace tabmlp {

// `training_constant` is what a constant scores on the rows of the model's `training` score.
std::vector<std::string> training_warnings(const TrainedModel& model,
                                           const Scores& training_constant);

// Scores a model's predictions [row][width], beside the best constant for the same rows.
Validation score_rows(const Model& model, const Labels& labels, std::span<const double> predicted);

// `result` comes from score_rows().
std::optional<std::string> evaluation_warning(const Model& model, const Validation& result);

}  // namespace tabmlp
