#pragma once

#include <cstddef>

#include "tabmlp/context.h"
#include "tabmlp/model.h"
#include "tabmlp/options.h"
#include "tabmlp/scores.h"
#include "tabmlp/table.h"

// Trains a model on a table, and scores a model on labelled rows.
namespace tabmlp {

// A model, with those results of its training that are not saved with it.
struct TrainedModel : Model {
  using Model::Model;

  std::size_t rows = 0;  // the number of rows with a target and a weight above zero
  Scores training;       // on the training rows, or on a sample of them if there are very many
  // For each row of the table, the prediction of the members that did not train on it. A row that
  // was never in a validation set has NaN, and the label -1.
  Predictions out_of_fold;
  double loop_seconds = 0;  // the time in the training loop, including its evaluations
};

// Fits and validates a model. Rows of `valid`, if given, are scored and never trained on.
TrainedModel train(const Table& table, const Options& options, const Context& context = {},
                   const Table* valid = nullptr);

struct Evaluation {
  std::size_t rows = 0;  // the number of rows that were scored
  Scores scores;
};

// Predicts a labelled table and scores the predictions. Rows without a target are left out.
Evaluation evaluate(const Model& model, const Table& table, const PredictOptions& options = {},
                    const Context& context = {});
// The same, for a caller that already has the model's predictions for the table.
Evaluation score_predictions(const Model& model, const Table& table, const Predictions& predictions,
                             const Context& context = {});

}  // namespace tabmlp
