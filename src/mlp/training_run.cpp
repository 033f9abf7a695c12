#include "mlp/training_run.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "mlp/inference.h"

namespace tabmlp {
namespace {

double monitored_error(const StoppingConfig& config, const CurvePoint& point, bool validated) {
  if (config.monitor == Monitor::metric) {
    const double value = validated ? point.validation_metric : point.training_metric;
    if (!std::isnan(value)) return config.maximise_metric ? -value : value;
  }
  const bool on_validation =
      config.monitor != Monitor::training_loss && !std::isnan(point.validation_loss);
  return on_validation ? point.validation_loss : point.training_loss;
}

}  // namespace

std::int64_t TrainingRun::next_evaluation() const {
  const std::int64_t total = learner.state.total_steps;
  const auto last =
      stopping.points.empty() ? 0 : static_cast<std::int64_t>(stopping.points.back().step);
  if (config.every > 0) return std::min((last / config.every + 1) * config.every, total);
  if (config.evaluations == 0 || total == 0) return total;
  // A schedule that a time limit has cut short is evaluated at most once an epoch.
  const auto count =
      std::min<std::int64_t>(config.evaluations, ceil_div(total, learner.steps_per_epoch()));
  return std::min(ceil_div((last * count / total + 1) * total, count), total);
}

TrainingRun::Calibrated TrainingRun::calibrated_loss(std::span<const float> outputs) const {
  Calibrated best{HUGE_VAL, 1};
  for (const double temperature : {1.0, 0.75, 1.4, 2.0}) {
    const double loss = mean_loss(learner.config.objective, outputs.data(), learner.network.outputs,
                                  valid, *learner.targets, temperature);
    if (loss < best.loss) best = {loss, temperature};
    if (config.monitor != Monitor::calibrated_loss) break;
  }
  return best;
}

void TrainingRun::evaluate() {
  LearnerState& state = learner.state;
  CurvePoint& point = stopping.points.emplace_back();
  point.step = static_cast<double>(state.step);
  point.epoch = point.step / static_cast<double>(learner.steps_per_epoch());
  point.training_loss = state.loss_sum / static_cast<double>(state.loss_rows);
  if (state.loss_rows > 0 && !std::isfinite(point.training_loss)) fail_diverged(point.epoch);
  if (!valid.empty()) {
    point.validation_loss = mean_loss(learner.config.objective, stopping.outputs.data(),
                                      learner.network.outputs, valid, *learner.targets);
  }
  stopping.finished = state.step >= state.total_steps;
  callback(*this, point);
  state.loss_sum = 0;
  state.loss_rows = 0;
  state.seen_rows.clear();
  state.seen_outputs.clear();

  stopping.error = monitored_error(config, point, !valid.empty());
  if (config.monitor == Monitor::calibrated_loss && !valid.empty())
    stopping.error = calibrated_loss(stopping.outputs).loss;
}

double TrainingRun::deciders_error() const {
  double sum = 0;
  double rows = 0;
  for (const TrainingRun* other : deciders) {
    sum += static_cast<double>(other->valid.size()) * other->stopping.error;
    rows += static_cast<double>(other->valid.size());
  }
  return sum / rows;
}

void TrainingRun::stop_or_go_on(bool deciders_finished) {
  double& scale = learner.state.learning_rate_scale;
  if (config.monitor == Monitor::training_loss || (deciders.empty() && may_decide_alone)) {
    stopping.apply_patience(config, stopping.error, scale);
  } else if (!deciders_finished) {
    stopping.apply_patience(config, deciders_error(), scale);
  } else if (!deciders.empty() && config.patience > 0) {
    stopping.finished = true;
  }
}

bool TrainingRun::select() {
  if (deciders.empty() && !may_decide_alone) return true;
  const double error = deciders.empty() ? stopping.error : deciders_error();
  if (stopping.points.size() > 1 && !(error < stopping.best_error)) return false;
  stopping.best_error = error;
  return true;
}

// A run counts as stalled if its best evaluation is in the first half of at least eight. One that
// is still gaining is never dropped, since much of its gain may come as the learning rate falls.
void TrainingRun::drop_if_behind() {
  const auto evaluations = static_cast<int>(stopping.points.size());
  if (config.drop_ratio == 0 || evaluations < 8 || 2 * (stopping.best + 1) > evaluations) return;
  const double error = deciders_error();
  for (const TrainingRun* rival : rivals) {
    // A loss under the log link may be negative, and a ratio then says nothing.
    const double least = rival->stopping.best_error;
    if (least > 0 && error > config.drop_ratio * least) stopping.finished = true;
  }
}

void TrainingRun::keep_latest() {
  stopping.best = static_cast<int>(stopping.points.size()) - 1;
  stopping.best_weights = learner.state.weights;
  stopping.best_outputs = stopping.outputs;
}

void TrainingRun::fail_diverged(double epoch) const {
  fail<Diverged>("training diverged by epoch {}: the loss is no longer finite. {}",
                 std::ceil(epoch), remedy);
}

}  // namespace tabmlp
