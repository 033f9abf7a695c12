#pragma once

#include <string>

#include "tabmlp/model.h"
#include "tabmlp/table.h"

namespace tabmlp {

// Writes one CSV row for each row of the table: its ids as typed, then the prediction, then any
// interval and, with `proba`, each class's probability. NaN and label -1 become empty cells.
void write_predictions(const Model& model, const Table& table, const Predictions& predictions,
                       const std::string& path, bool proba);

}  // namespace tabmlp
