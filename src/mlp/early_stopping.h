#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "base/archive.h"
#include "base/buffer.h"
#include "base/named.h"
#include "mlp/curve.h"

// When a network is evaluated, when it stops, and which of its weights are kept.
namespace tabmlp {

// What early stopping watches. `calibrated_loss` is the validation loss at the best of a few
// temperatures, so that a network is not stopped for overconfidence that calibration will remove.
enum class Monitor { metric, loss, training_loss, calibrated_loss };
TABMLP_ENUM_NAMES(Monitor, {metric, "metric"}, {loss, "loss"}, {training_loss, "training_loss"},
                  {calibrated_loss, "calibrated_loss"})

struct StoppingConfig {
  Monitor monitor = Monitor::loss;
  bool maximise_metric = false;
  std::int64_t every = 0;     // The number of steps between evaluations, or else
  int evaluations = 0;        // the number of evaluations, spread evenly over the schedule.
  bool keep_best = false;     // The weights of the best evaluation are kept, and not the last ones.
  std::int64_t patience = 0;  // Evaluations without a gain before stopping. 0 never stops early.
  double min_delta = 0;
  std::int64_t plateau_patience = 0;
  double plateau_factor = 1;
  // A run that has long made no gain ends once its error is this many times the least of any rival.
  // 0 never ends one.
  double drop_ratio = 0;
};

// What the training loop knows of one network. With its LearnerState, it is all that a checkpoint
// holds. An "error" is the monitored value, negated if need be so that lower is better.
struct EarlyStopping {
  static constexpr double kWorst = std::numeric_limits<double>::max();

  std::vector<CurvePoint> points;
  bool finished = false;
  double error = kWorst;       // These two are from the latest evaluation.
  std::vector<float> outputs;  // [validation row][output]

  double least_error = kWorst;
  std::int64_t evaluations_without_gain = 0;
  std::int64_t evaluations_on_plateau = 0;

  // The evaluation whose weights go into the model.
  int best = 0;
  double best_error = kWorst;
  Buffer best_weights;
  std::vector<float> best_outputs;

  // Counts one more evaluation with this error. It may finish training or, on a plateau, lower
  // `learning_rate_scale`.
  void apply_patience(const StoppingConfig& config, double decisive_error,
                      double& learning_rate_scale);
};

void fields(Archive& archive, EarlyStopping& stopping);

}  // namespace tabmlp
