#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "tabmlp/context.h"
#include "tabmlp/model.h"
#include "tabmlp/options.h"
#include "tabmlp/table.h"

// Writes predictions as a table, in the format that the output's name implies.
namespace tabmlp {

// Writes one row for each row of the table. Its columns are the ids as they were spelled, the
// prediction, the interval if there is one and, with `proba`, each class's probability. A
// prediction of NaN or a label of -1 is written as a missing value.
void write_predictions(const Model& model, const Table& table, const Predictions& predictions,
                       const std::string& path, bool proba, const Context& context);

// The optional columns that a user can ask for after the prediction.
struct Extras {
  std::optional<bool> proba{};       // If it is unset, wants_proba() decides from the metric.
  std::optional<double> interval{};  // the fraction of rows that an interval should cover

  // Throws UsageError if probabilities are asked of a regression, or an interval of a classifier.
  void check(bool classifier) const;
  // By default, probabilities are written if the user chose a metric that scores them. `metric` is
  // that choice, if there was one.
  [[nodiscard]] bool wants_proba(const std::optional<std::string>& metric) const;
};

// Predicts a file one chunk at a time, so that it need not fit in memory, and returns the number of
// rows. Of `options`, only the reading options and `threads` are used.
std::size_t predict_file(const Model& model, const std::string& input, const std::string& output,
                         const Extras& extras, const Options& options, const Context& context);

}  // namespace tabmlp
