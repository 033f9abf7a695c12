#pragma once

#include <vector>

#include "base/thread_pool.h"
#include "encode/encoder.h"
#include "objective/target_transform.h"
#include "tabmlp/model.h"
#include "validation/drift.h"

// Prediction for whole tables. tabmlp/row_predictor.h is for one row at a time.
namespace tabmlp {

// Throws UsageError for an interval or a quantile that is out of range, or is asked of a
// classifier.
void check_levels(const PredictOptions& options, bool classifier);
// Checks them, and lists the quantiles that were asked for, and then the two ends of any interval.
std::vector<double> levels_of(const PredictOptions& options, const Model& model);

// An interval leaves out the same fraction on each side. If need be, it is widened to contain the
// prediction, unless that is itself a quantile, which may well lie outside.
inline bool widens_intervals(const TargetTransform& target) {
  return target.objective.loss != Loss::pinball;
}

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
  // `all` is [row][target][level].
  void add_quantiles(Predictions& predictions, std::span<const double> all) const;

  Model model_;
  PredictOptions options_;
  std::vector<double> levels_;
  ThreadPool pool_;
  ValueNotices notices_;
  std::vector<EncodingCounts> encoding_counts_;  // One for each feature column.
  DriftMonitor drift_;
};

}  // namespace tabmlp
