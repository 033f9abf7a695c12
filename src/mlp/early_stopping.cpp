#include "mlp/early_stopping.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "export/history.h"
#include "mlp/cpu/mlp.h"

namespace tabmlp {
namespace {

double metric_of(Metric metric, const TargetTransform& target, const Labels& labels,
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
  return labels.score(metric, target, predicted);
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

void evaluate_member(const Dataset& dataset, const Candidate& candidate, const Labels& valid_labels,
                     Learner& learner, EarlyStopping& stopping) {
  LearnerState& state = learner.state;
  const Rows& valid = dataset.splits[candidate.split].valid;
  const Encoded& encoded = dataset.encoded(candidate.split);
  const auto loss_at = [&](double temperature) {
    return cpu::mean_loss(learner.config.objective, stopping.outputs.data(),
                          learner.network.outputs, valid, encoded.targets, temperature);
  };
  CurvePoint& point = stopping.points.emplace_back();
  point.step = static_cast<double>(state.step);
  point.epoch = point.step / static_cast<double>(learner.steps_per_epoch());
  point.training_loss = state.loss_sum / static_cast<double>(state.loss_rows);
  const bool diverged = state.loss_rows > 0 && !std::isfinite(point.training_loss);
  state.loss_sum = 0;
  state.loss_rows = 0;
  stopping.finished = state.step >= state.total_steps;
  const StoppingConfig& policy = candidate.checks;
  if (policy.callback) return policy.callback(learner, stopping);

  if (diverged) fail_diverged(dataset, point.epoch);
  if (!state.seen_rows.empty()) {
    point.training_metric = metric_of(dataset.metric, encoded.target,
                                      dataset.labels.select(state.seen_rows), state.seen_outputs);
  }
  state.seen_rows.clear();
  state.seen_outputs.clear();
  if (!valid.empty()) {
    point.validation_loss = loss_at(1);
    point.validation_metric =
        metric_of(dataset.metric, encoded.target, valid_labels, stopping.outputs);
  }

  stopping.error = monitored_error(policy.monitor, dataset.metric, point, !valid.empty());
  if (policy.monitor == Monitor::calibrated_loss && !valid.empty()) {
    for (const double temperature : {0.75, 1.4, 2.0}) {
      stopping.error = std::min(stopping.error, loss_at(temperature));
    }
  }
}

// A gain is counted as scikit-learn does: against the best value so far, however that came.
void apply_patience(const StoppingConfig& policy, double error, LearnerState& state,
                    EarlyStopping& stopping) {
  const bool gained = error < stopping.least_error - policy.min_delta;
  stopping.least_error = std::min(stopping.least_error, error);
  stopping.evaluations_without_gain = gained ? 0 : stopping.evaluations_without_gain + 1;
  stopping.evaluations_on_plateau = gained ? 0 : stopping.evaluations_on_plateau + 1;
  if (stopping.evaluations_on_plateau > policy.plateau_patience) {
    state.rate_scale *= policy.plateau_factor;
    stopping.evaluations_on_plateau = 0;
  }
  if (policy.patience > 0 && stopping.evaluations_without_gain >= policy.patience)
    stopping.finished = true;
}

void fail_diverged(const Dataset& dataset, double epoch) {
  const Options& options = dataset.options;
  const bool unscaled = options.scaling == "none" || options.target_scaling == "none";
  fail<Diverged>("training diverged by epoch {}: the loss is no longer finite. Lower {}{}",
                 std::ceil(epoch), options.lr ? "--lr" : "--lr-scale",
                 unscaled ? ", or scale the features and the target" : "");
}

void fields(Archive& archive, EarlyStopping& stopping) {
  archive_points(archive, stopping.points);
  archive("finished", stopping.finished);
  archive("error", stopping.error);
  archive("outputs", stopping.outputs);
  archive("least_error", stopping.least_error);
  archive("checks_without_gain", stopping.evaluations_without_gain);
  archive("checks_on_plateau", stopping.evaluations_on_plateau);
  archive("kept", stopping.kept);
  archive("kept_error", stopping.best_error);
  archive("kept_weights", stopping.best_weights);
  archive("kept_outputs", stopping.best_outputs);
  archive("others_error", stopping.others_error);
  archive("unbiased_outputs", stopping.unbiased_outputs);
}

}  // namespace tabmlp
