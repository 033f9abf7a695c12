#pragma once

#include <vector>

#include "base/thread_pool.h"
#include "encode/encoder.h"
#include "tabmlp/model.h"
#include "validation/drift.h"

namespace tabmlp {

[[noreturn]] void refuse_class_interval();

// Predicts one table, or the chunks of one file, and counts what was odd in them.
class Predictor {
 public:
  Predictor(Model model, const PredictOptions& options);

  Predictions predict(const Table& table, const Context& context = {});

  // Says how many gaps and unseen levels there were and where, and warns of drift.
  void report(const Context& context) const;

 private:
  void add_intervals(Predictions& predictions, const std::vector<double>& estimates) const;

  Model model_;
  PredictOptions options_;
  ThreadPool pool_;
  ValueNotices notices_;
  std::vector<EncodingCounts> encoding_counts_;  // for each feature column
  DriftMonitor drift_;
};

}  // namespace tabmlp
