#pragma once

#include <cstddef>

#include "tabmlp/context.h"
#include "tabmlp/model.h"
#include "tabmlp/options.h"
#include "tabmlp/scores.h"
#include "tabmlp/table.h"

namespace tabmlp {

// A model, with those results of its training that are not saved with it.
struct TrainedModel : Model {
  using Model::Model;

  std::size_t rows = 0;  // that have a target and a weight above zero
  Scores training;       // on the rows it learned from, or an even sample of very many
  // One per row of the table; NaN, and label -1, where a row was never validated.
  Predictions out_of_fold;
  double loop_seconds = 0;  // of the training loop alone, with its checks
};

// Fits and validates a model. Rows of `valid`, if given, are scored and never trained on.
TrainedModel train(const Table& table, const Options& options, const Context& context = {},
                   const Table* valid = nullptr);

struct Evaluation {
  std::size_t rows = 0;  // that have a target
  Scores scores;
};

Evaluation evaluate(const Model& model, const Table& table, const PredictOptions& options = {},
                    const Context& context = {});
// The same, from the model's predictions for that table.
Evaluation score_predictions(const Model& model, const Table& table, const Predictions& predictions,
                             const Context& context = {});

}  // namespace tabmlp
