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
struct Watch {
  static constexpr double kWorst = std::numeric_limits<double>::max();

  std::vector<CurvePoint> points;
  bool finished = false;
  double error = kWorst;       // at the latest check
  std::vector<float> outputs;  // likewise: [valid row][output]

  double least_error = kWorst;
  std::int64_t checks_without_gain = 0;
  std::int64_t checks_on_plateau = 0;

  // The check that the model gets. Its weights are copied only if a later one might be worse.
  int kept = 0;
  double kept_error = kWorst;
  Buffer kept_weights;
  std::vector<float> kept_outputs;

  // The check that the setting's deciding folds would choose, which is the one to report on.
  double others_error = kWorst;
  std::vector<float> unbiased_outputs;

  [[nodiscard]] std::int64_t checked_step() const {
    return points.empty() ? 0 : static_cast<std::int64_t>(points.back().step);
  }
};

// Adds a point to the member's curve from its batches since the last one and from `watch.outputs`.
// Throws if training has diverged.
void check_member(const Problem& problem, const Candidate& candidate, const Truth& valid_truth,
                  Learner& learner, Watch& watch);

// Applies the stopping rule and the plateau schedule to the error that decides for this member.
void apply_patience(const CheckPolicy& policy, double error, LearnerState& state, Watch& watch);

class Diverged : public Error {
 public:
  using Error::Error;
};

[[noreturn]] void fail_diverged(const Problem& problem, double epoch);

void fields(Archive& archive, Watch& watch);

}  // namespace tabmlp
