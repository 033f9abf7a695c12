#pragma once

#include <span>
#include <vector>

#include "ensemble/dataset.h"
#include "ensemble/parts.h"

// Scores a new model on the rows that its members did not train on.
namespace tabmlp {

// Some rows of a dataset, with their predictions [row][width].
struct Predicted {
  Rows rows;
  std::vector<double> values;

  void append(const Predicted& more) {
    rows.insert(rows.end(), more.rows.begin(), more.rows.end());
    values.insert(values.end(), more.values.begin(), more.values.end());
  }
};

struct Unseen {
  std::vector<Predicted> by_fold;  // One for each fold. A refit's is empty.
  Predicted held_out;

  [[nodiscard]] Predicted of_folds(std::span<const std::size_t> folds) const {
    Predicted all;
    for (const std::size_t fold : folds) all.append(by_fold[fold]);
    return all;
  }
};

// The rule that does best by the dataset's metric on these folds' rows; see tune_decision().
Decision decision_on(const Dataset& dataset, const Unseen& unseen,
                     std::span<const std::size_t> folds);

// Scores the held-out rows, or else every fold's validation rows, and stores that in `model`.
// Returns the predictions for each row of the table, with NaN for those that were not validated.
Predictions validate(ModelParts& model, const Dataset& dataset, const Unseen& unseen,
                     std::size_t table_rows);

}  // namespace tabmlp
