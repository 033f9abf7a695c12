#include "mlp/early_stopping.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "export/history.h"
#include "mlp/cpu/mlp.h"

namespace tabmlp {
namespace {

double metric_of(Metric metric, const TargetCode& target, const Truth& truth,
                 std::span<const float> outputs) {
  const std::size_t width = target.width();
  const std::size_t stride = target.outputs();
  const std::size_t rows = outputs.size() / stride;
  std::vector<double> predicted(rows * width);
  if (metric == Metric::accuracy) {
    // Logits rank classes as probabilities do, and a tiny network's epoch is quicker than their
    // exp.
    for (std::size_t j = 0; j < stride; ++j) {
      for (std::size_t row = 0; row < rows; ++row) {
        predicted[row * width + width - stride + j] = outputs[row * stride + j];
      }
    }
  } else {
    for (std::size_t row = 0; row < rows; ++row) {
      target.add_estimate(&outputs[row * stride], 1, 1, &predicted[row * width]);
    }
    target.finish(predicted);
  }
  return truth.score(metric, target, predicted);
}

double monitored_error(Monitor monitor, Metric metric, const CurvePoint& point, bool validated) {
  if (monitor == Monitor::metric) {
    const double value = validated ? point.validation_metric : point.training_metric;
    if (!std::isnan(value)) return higher_is_better(metric) ? -value : value;
  }
  const bool on_validation =
      monitor != Monitor::training_loss && !std::isnan(point.validation_loss);
  return on_validation ? point.validation_loss : point.training_loss;
}

}  // namespace

void check_member(const Problem& problem, const Candidate& candidate, const Truth& valid_truth,
                  Learner& learner, Watch& watch) {
  LearnerState& state = learner.state;
  const Rows& valid = problem.splits[candidate.split].valid;
  const Encoded& encoded = problem.encoded(candidate.split);
  const auto loss_at = [&](double temperature) {
    return cpu::mean_loss(learner.regimen.objective, watch.outputs.data(), learner.network.outputs,
                          valid, encoded.targets, temperature);
  };
  CurvePoint& point = watch.points.emplace_back();
  point.step = static_cast<double>(state.step);
  point.epoch = point.step / static_cast<double>(learner.steps_per_epoch());
  point.training_loss = state.loss_sum / static_cast<double>(state.loss_rows);
  const bool diverged = state.loss_rows > 0 && !std::isfinite(point.training_loss);
  state.loss_sum = 0;
  state.loss_rows = 0;
  watch.finished = state.step >= state.total_steps;
  const CheckPolicy& policy = candidate.checks;
  if (policy.referee) return policy.referee(learner, watch);

  if (diverged) fail_diverged(problem, point.epoch);
  if (!state.seen_rows.empty()) {
    point.training_metric = metric_of(problem.metric, encoded.target,
                                      problem.truth.select(state.seen_rows), state.seen_outputs);
  }
  state.seen_rows.clear();
  state.seen_outputs.clear();
  if (!valid.empty()) {
    point.validation_loss = loss_at(1);
    point.validation_metric = metric_of(problem.metric, encoded.target, valid_truth, watch.outputs);
  }

  watch.error = monitored_error(policy.monitor, problem.metric, point, !valid.empty());
  if (policy.monitor == Monitor::calibrated_loss && !valid.empty()) {
    for (const double temperature : {0.75, 1.4, 2.0}) {
      watch.error = std::min(watch.error, loss_at(temperature));
    }
  }
}

// A gain is counted as scikit-learn does: against the best value so far, however that came.
void apply_patience(const CheckPolicy& policy, double error, LearnerState& state, Watch& watch) {
  const bool gained = error < watch.least_error - policy.min_delta;
  watch.least_error = std::min(watch.least_error, error);
  watch.checks_without_gain = gained ? 0 : watch.checks_without_gain + 1;
  watch.checks_on_plateau = gained ? 0 : watch.checks_on_plateau + 1;
  if (watch.checks_on_plateau > policy.plateau_patience) {
    state.rate_scale *= policy.plateau_factor;
    watch.checks_on_plateau = 0;
  }
  if (policy.patience > 0 && watch.checks_without_gain >= policy.patience) watch.finished = true;
}

void fail_diverged(const Problem& problem, double epoch) {
  const Options& options = problem.options;
  const bool unscaled = options.scaling == "none" || options.target_scaling == "none";
  fail<Diverged>("training diverged by epoch {}: the loss is no longer finite. Lower {}{}",
                 std::ceil(epoch), options.lr ? "--lr" : "--lr-scale",
                 unscaled ? ", or scale the features and the target" : "");
}

void fields(Archive& archive, Watch& watch) {
  archive_points(archive, watch.points);
  archive("finished", watch.finished);
  archive("error", watch.error);
  archive("outputs", watch.outputs);
  archive("least_error", watch.least_error);
  archive("checks_without_gain", watch.checks_without_gain);
  archive("checks_on_plateau", watch.checks_on_plateau);
  archive("kept", watch.kept);
  archive("kept_error", watch.kept_error);
  archive("kept_weights", watch.kept_weights);
  archive("kept_outputs", watch.kept_outputs);
  archive("others_error", watch.others_error);
  archive("unbiased_outputs", watch.unbiased_outputs);
}

}  // namespace tabmlp
