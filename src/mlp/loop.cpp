#include "mlp/loop.h"

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/fail.h"
#include "export/history.h"
#include "mlp/checkpoint.h"

namespace tabmlp {
namespace {

using Seconds = std::chrono::duration<double>;

constexpr std::chrono::milliseconds kPause(100);  // between looks at progress and the clock

class Loop {
 public:
  Loop(const Dataset& dataset, Plan& plan, std::optional<Clock::time_point> deadline,
       ThreadPool& pool, const Context& context, const MakeBackend& make_backend)
      : dataset_(dataset),
        plan_(plan),
        deadline_(deadline),
        pool_(pool),
        context_(context),
        stoppings_(plan.learners.size()) {
    for (const Split& split : dataset.splits)
      valid_labels_.push_back(dataset.labels.select(split.valid));
    for (const Learner& learner : plan.learners)
      planned_steps_.push_back(learner.state.total_steps);
    if (dataset.options.checkpoint) {
      checkpoint_.emplace(*dataset.options.checkpoint, dataset, plan, stoppings_);
      restore_schedules();
    }
    backend_ = make_backend(dataset, plan, pool);
    flops_at_start_ = flops([](const Learner& learner) { return learner.state.step; });
  }

  std::vector<EarlyStopping> run() && {
    while (!std::ranges::all_of(stoppings_, &EarlyStopping::finished)) {
      aim();
      const Clock::time_point pause = Clock::now() + kPause;
      backend_->advance(deadline_ ? std::min(pause, *deadline_) : pause, context_);
      if (std::ranges::all_of(plan_.learners,
                              [](const Learner& l) { return l.state.step >= l.until; })) {
        check();
      }
      if (checkpoint_ && (checkpoint_->due() || context_.cancelled())) save_checkpoint();
      context_.throw_if_cancelled();
      if (deadline_) fit_to_deadline();
      if (context_.on_progress) context_.on_progress(progress());
    }
    if (checkpoint_) save_checkpoint();
    collect_weights();
    return std::move(stoppings_);
  }

 private:
  // A time limit shortens the schedules of its own run only, so a resumed one has them back.
  void restore_schedules() {
    bool restored = false;
    for (std::size_t index = 0; index < stoppings_.size(); ++index) {
      LearnerState& state = plan_.learners[index].state;
      EarlyStopping& stopping = stoppings_[index];
      const bool stopped_early = stopping.finished && state.step < state.total_steps;
      if (stopped_early || state.total_steps == planned_steps_[index]) continue;
      state.total_steps = planned_steps_[index];
      stopping.finished = false;
      restored = true;
    }
    if (restored) context_.notice("training goes on from a checkpoint that a time limit cut short");
  }

  void aim() {
    for (std::size_t index = 0; index < stoppings_.size(); ++index) {
      Learner& learner = plan_.learners[index];
      const StoppingConfig& policy = plan_.candidates[index].checks;
      const std::int64_t total = learner.state.total_steps;
      const std::int64_t last = stoppings_[index].evaluated_step();
      std::int64_t next = policy.every > 0 ? (last / policy.every + 1) * policy.every : total;
      if (policy.spread > 0 && total > 0) {
        // A schedule that was cut short gets fewer checks, but at least one for each epoch.
        const std::int64_t checks =
            std::min<std::int64_t>(policy.spread, ceil_div(total, learner.steps_per_epoch()));
        next = ceil_div((last * checks / total + 1) * total, checks);
      }
      learner.until = stoppings_[index].finished ? learner.state.step : std::min(next, total);
    }
  }

  void check() {
    std::vector<std::size_t> checked;
    std::vector<OutputRequest> requests;
    for (std::size_t index = 0; index < stoppings_.size(); ++index) {
      EarlyStopping& stopping = stoppings_[index];
      if (stopping.finished) continue;
      const Rows& valid = dataset_.splits[plan_.candidates[index].split].valid;
      stopping.outputs.resize(valid.size() * plan_.learners[index].network.outputs);
      requests.push_back({index, valid, stopping.outputs.data()});
      checked.push_back(index);
    }
    backend_->predict(requests);
    pool_.run(checked.size(), [&](std::size_t task, int /*thread*/) {
      const Candidate& candidate = plan_.candidates[checked[task]];
      evaluate_member(dataset_, candidate, valid_labels_[candidate.split],
                      plan_.learners[checked[task]], stoppings_[checked[task]]);
    });
    // All verdicts are taken first, so that no member's depends on which ones stop at this check.
    std::vector<std::optional<FoldError>> fold_errors;
    fold_errors.reserve(checked.size());
    for (const std::size_t index : checked) fold_errors.push_back(error_of_folds(index));
    for (std::size_t task = 0; task < checked.size(); ++task) {
      keep_if_best(checked[task], fold_errors[task]);
      stop_or_go_on(checked[task], fold_errors[task]);
    }
  }

  // The mean error of a member's setting over the folds that decide for it, and whether those have
  // all finished.
  struct FoldError {
    double error;
    bool finished;
  };
  [[nodiscard]] std::optional<FoldError> error_of_folds(std::size_t index) const {
    const std::size_t own = plan_.candidates[index].split;
    FoldError fold_error{0, true};
    double rows = 0;
    for (const std::size_t split : dataset_.deciding_folds(own)) {
      const auto count = static_cast<double>(dataset_.splits[split].valid.size());
      const EarlyStopping& stopping = stoppings_[index - own + split];
      fold_error = {fold_error.error + count * stopping.error,
                    fold_error.finished && stopping.finished};
      rows += count;
    }
    if (rows == 0) return std::nullopt;
    return FoldError{fold_error.error / rows, fold_error.finished};
  }

  // The rows that score a fold choose nothing for it. Only a single split, which has no other rows
  // to go by, and the inner fold, which is not scored, decide for themselves.
  [[nodiscard]] bool may_decide_alone(std::size_t index) const {
    return dataset_.forward_folds.empty() ||
           plan_.candidates[index].split < dataset_.first_scored_split();
  }

  void stop_or_go_on(std::size_t index, const std::optional<FoldError>& others) {
    EarlyStopping& stopping = stoppings_[index];
    LearnerState& state = plan_.learners[index].state;
    const StoppingConfig& policy = plan_.candidates[index].checks;
    if (policy.callback) return;
    if (policy.monitor == Monitor::training_loss || (!others && may_decide_alone(index))) {
      apply_patience(policy, stopping.error, state, stopping);
    } else if (others && !others->finished) {
      apply_patience(policy, others->error, state, stopping);
    } else if (others && policy.patience > 0) {
      stopping.finished = true;
    }
  }

  void keep_if_best(std::size_t index, const std::optional<FoldError>& others) {
    if (!plan_.candidates[index].checks.keep_best) return;
    EarlyStopping& stopping = stoppings_[index];
    const bool first = stopping.points.size() == 1;
    const bool refit = stopping.outputs.empty() && others;
    const double error = refit ? others->error : stopping.error;
    if (first || error < stopping.best_error) {
      backend_->fetch(index, false);
      stopping.kept = static_cast<int>(stopping.points.size()) - 1;
      stopping.best_error = error;
      stopping.best_weights = plan_.learners[index].state.weights;
      stopping.best_outputs = stopping.outputs;
    }
    if (others && (first || others->error < stopping.others_error)) {
      stopping.others_error = others->error;
      stopping.unbiased_outputs = stopping.outputs;
    } else if (!others && !may_decide_alone(index)) {
      stopping.unbiased_outputs = stopping.outputs;
    }
  }

  void collect_weights() {
    for (std::size_t index = 0; index < stoppings_.size(); ++index) {
      EarlyStopping& stopping = stoppings_[index];
      if (!plan_.candidates[index].checks.keep_best) {
        backend_->fetch(index, false);
        stopping.kept = static_cast<int>(stopping.points.size()) - 1;
        stopping.best_weights = plan_.learners[index].state.weights;
        stopping.best_outputs = stopping.outputs;
      }
      if (stopping.unbiased_outputs.empty()) stopping.unbiased_outputs = stopping.best_outputs;
      if (!std::ranges::all_of(stopping.best_weights, [](float w) { return std::isfinite(w); })) {
        fail_diverged(dataset_, stopping.points[stopping.kept].epoch);
      }
    }
    if (shortened_) context_.notice("the time limit cut training short");
  }

  // The arithmetic of some number of steps of each learner.
  template <class Steps>
  [[nodiscard]] double flops(const Steps& steps_of) const {
    double sum = 0;
    for (const Learner& learner : plan_.learners) {
      sum += (learner.flops_per_row() + 1) * static_cast<double>(learner.batch_rows()) *
             static_cast<double>(steps_of(learner));
    }
    return sum;
  }

  [[nodiscard]] std::int64_t planned_steps(const Learner& learner) const {
    const auto index = static_cast<std::size_t>(&learner - plan_.learners.data());
    return stoppings_[index].finished ? learner.state.step : planned_steps_[index];
  }

  // Shortens the schedules to what the pace so far allows, so that the rate still anneals.
  void fit_to_deadline() {
    const Clock::time_point now = Clock::now();
    const double done = flops([](const Learner& learner) { return learner.state.step; });
    const double planned = flops([&](const Learner& learner) { return planned_steps(learner); });
    const double pace = (done - flops_at_start_) / Seconds(now - start_).count();
    // The last check runs a quarter of an epoch's rows forward, at a third of a step's cost.
    const double last_check = flops([](const Learner& l) { return l.steps_per_epoch(); }) / 8;
    const double affordable = pace * Seconds(*deadline_ - now).count() - last_check;
    const double share = std::clamp(affordable / (planned - done + 1), 0.0, 1.0);
    // The first moments say little of the pace; a generous limit must change nothing.
    if (share > 0 && now - start_ < (*deadline_ - start_) / 10) return;
    for (Learner& learner : plan_.learners) {
      const std::int64_t left = planned_steps(learner) - learner.state.step;
      const auto allowed = std::llround(share * static_cast<double>(left));
      if (left > 0)
        learner.state.total_steps = std::max<std::int64_t>(1, learner.state.step + allowed);
      shortened_ = shortened_ || allowed < left;
    }
  }

  void save_checkpoint() {
    for (std::size_t index = 0; index < stoppings_.size(); ++index) backend_->fetch(index, true);
    checkpoint_->save();
  }

  [[nodiscard]] Progress progress() const {
    Progress progress{.metric = *dataset_.options.metric, .latest = {}};
    progress.fraction =
        flops([](const Learner& l) { return l.state.step; }) /
        flops([&](const Learner& l) { return std::min(l.state.total_steps, planned_steps(l)); });
    for (const auto field : kCurveFields) {
      double sum = 0;
      double count = 0;
      for (const EarlyStopping& stopping : stoppings_) {
        progress.points = std::max(progress.points, static_cast<int>(stopping.points.size()));
        if (stopping.points.empty() || std::isnan(stopping.points.back().*field)) continue;
        sum += stopping.points.back().*field;
        ++count;
      }
      if (count > 0) progress.latest.*field = sum / count;
    }
    return progress;
  }

  const Dataset& dataset_;
  Plan& plan_;
  std::optional<Clock::time_point> deadline_;
  ThreadPool& pool_;
  const Context& context_;
  std::vector<EarlyStopping> stoppings_;
  std::vector<Labels> valid_labels_;  // of each split's valid rows
  std::optional<Checkpoint> checkpoint_;
  std::unique_ptr<Backend> backend_;

  std::vector<std::int64_t> planned_steps_;
  Clock::time_point start_ = Clock::now();
  double flops_at_start_ = 0;
  bool shortened_ = false;
};

}  // namespace

std::vector<EarlyStopping> run_training(const Dataset& dataset, Plan& plan,
                                        std::optional<Clock::time_point> deadline, ThreadPool& pool,
                                        const Context& context, const MakeBackend& make_backend) {
  return Loop(dataset, plan, deadline, pool, context, make_backend).run();
}

}  // namespace tabmlp
