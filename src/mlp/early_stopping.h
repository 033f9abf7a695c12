#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "base/archive.h"
#include "base/buffer.h"
#include "ensemble/plan.h"
#include "metrics/labels.h"

namespace tabmlp {

// What the training loop knows of one member: with its LearnerState, all that a checkpoint holds.
// "Error" is the monitored value, negated if need be so that lower is better.
struct EarlyStopping {
  static constexpr double kWorst = std::numeric_limits<double>::max();

  std::vector<CurvePoint> points;
  bool finished = false;
  double error = kWorst;       // at the latest check
  std::vector<float> outputs;  // likewise: [valid row][output]

  double least_error = kWorst;
  std::int64_t evaluations_without_gain = 0;
  std::int64_t evaluations_on_plateau = 0;

  // The check that the model gets. Its weights are copied only if a later one might be worse.
  int kept = 0;
  double best_error = kWorst;
  Buffer best_weights;
  std::vector<float> best_outputs;

  // The check that the setting's deciding folds would choose, which is the one to report on.
  double others_error = kWorst;
  std::vector<float> unbiased_outputs;

  [[nodiscard]] std::int64_t evaluated_step() const {
    return points.empty() ? 0 : static_cast<std::int64_t>(points.back().step);
  }
};

// Adds a point to the member's curve from its batches since the last one and from `watch.outputs`.
// Throws if training has diverged.
void evaluate_member(const Dataset& dataset, const Candidate& candidate, const Labels& valid_labels,
                     Learner& learner, EarlyStopping& stopping);

// Applies the stopping rule and the plateau schedule to the error that decides for this member.
void apply_patience(const StoppingConfig& policy, double error, LearnerState& state,
                    EarlyStopping& stopping);

class Diverged : public Error {
 public:
  using Error::Error;
};

[[noreturn]] void fail_diverged(const Dataset& dataset, double epoch);

void fields(Archive& archive, EarlyStopping& stopping);

}  // namespace tabmlp
