#pragma once

#include <vector>

#include "base/thread_pool.h"
#include "encode/encoder.h"
#include "tabmlp/model.h"
#include "validation/drift.h"

// Prediction for whole tables. tabmlp/row_predictor.h is for one row at a time.
namespace tabmlp {

// Throws the error for a prediction interval that is asked of a classifier.
[[noreturn]] void refuse_class_interval();

// Predicts one table, or the chunks of one file in order. It keeps counts of unusual cells across
// the calls, so that report() can mention each kind once.
class Predictor {
 public:
  Predictor(Model model, const PredictOptions& options);

  Predictions predict(const Table& table, const Context& context = {});

  // Says which columns had missing values or unknown levels, and warns if the rows differ much from
  // the training rows.
  void report(const Context& context) const;

 private:
  void add_intervals(Predictions& predictions, const std::vector<double>& estimates) const;

  Model model_;
  PredictOptions options_;
  ThreadPool pool_;
  ValueNotices notices_;
  std::vector<EncodingCounts> encoding_counts_;  // One for each feature column.
  DriftMonitor drift_;
};

}  // namespace tabmlp
