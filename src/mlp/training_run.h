#pragma once

#include <functional>
#include <string>
#include <vector>

#include "mlp/early_stopping.h"
#include "mlp/learner.h"

namespace tabmlp {

// Thrown when the loss or the weights are no longer finite.
class Diverged : public Error {
 public:
  using Error::Error;
};

// The training of one network, from its first step to the weights that are kept.
struct TrainingRun {
  Learner learner;
  RowSpan valid;  // The rows that it is evaluated on. There may be none.
  StoppingConfig config;
  // Runs of the same configuration on other folds. Their errors decide when this run stops, and
  // which weights it keeps, so that its own validation rows give a fair score of those weights.
  std::vector<const TrainingRun*> deciders;
  std::vector<const TrainingRun*> rivals;  // Runs of all configurations on this fold, this one too.
  bool may_decide_alone = true;  // With no deciders, it may choose by its own validation rows.
  // It is called for each new point of the learning curve, to fill in the metrics. It may also end
  // the run.
  std::function<void(TrainingRun&, CurvePoint&)> callback;
  std::string remedy;  // What the user can do if training diverges.

  EarlyStopping stopping;

  // The step of the next evaluation.
  [[nodiscard]] std::int64_t next_evaluation() const;
  // The least loss of some outputs for the validation rows, and the temperature that gives it. That
  // is 1 unless the monitor is the calibrated loss.
  struct Calibrated {
    double loss;
    double temperature;
  };
  [[nodiscard]] Calibrated calibrated_loss(std::span<const float> outputs) const;
  // Adds a point to the curve, from the batches since the last one and from `stopping.outputs`.
  void evaluate();
  // The deciders' mean error at their latest evaluation, or NaN if there are none.
  [[nodiscard]] double deciders_error() const;
  // Applies the stopping rule, once every decider has been evaluated too.
  void stop_or_go_on(bool deciders_finished);
  // Whether the latest weights are the best so far, in which case the caller must keep them.
  [[nodiscard]] bool select();
  // Ends the run if it is stalled and far behind. Every rival must have had its call of select().
  void drop_if_behind();
  // Keeps the latest evaluation and the learner's present weights as the best.
  void keep_latest();

  [[noreturn]] void fail_diverged(double epoch) const;
};

}  // namespace tabmlp
