#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "tabmlp/context.h"
#include "tabmlp/model.h"
#include "tabmlp/options.h"
#include "tabmlp/table.h"

namespace tabmlp {

// Writes one row for each row of the table: its ids as typed, then the prediction, then any
// interval and, with `proba`, each class's probability. NaN and label -1 become missing values.
void write_predictions(const Model& model, const Table& table, const Predictions& predictions,
                       const std::string& path, bool proba, const Context& context);

// The columns that may follow the prediction.
struct Extras {
  std::optional<bool> proba{};  // if unset, the metric decides
  std::optional<double> interval{};

  // Throws UsageError if a model of this kind cannot give them.
  void check(bool classifier) const;
  // `metric` is the one that the user chose, if any.
  [[nodiscard]] bool wants_proba(const std::optional<std::string>& metric) const;
};

// Writes the predictions for a file of any length, a chunk at a time, and
// returns the number of rows. Uses the reading options and `threads`.
std::size_t predict_file(const Model& model, const std::string& input, const std::string& output,
                         const Extras& extras, const Options& options, const Context& context);

}  // namespace tabmlp
