#include "mlp/loop.h"

#include <algorithm>
#include <cmath>

namespace tabmlp {
namespace {

using Seconds = std::chrono::duration<double>;

// The back end returns this often, so that progress is shown and the clock is read.
constexpr std::chrono::milliseconds kPause(100);

class Loop {
 public:
  Loop(std::span<TrainingRun* const> runs, Backend& backend, const LoopConfig& config,
       ThreadPool& pool, const Context& context)
      : runs_(runs), backend_(backend), config_(config), pool_(pool), context_(context) {
    for (const TrainingRun* run : runs) planned_steps_.push_back(run->learner.state.total_steps);
    flops_at_start_ = flops_done();
  }

  void run() {
    Checkpoint* checkpoint = config_.checkpoint;
    while (!std::ranges::all_of(runs_, [](auto* run) { return run->stopping.finished; })) {
      for (TrainingRun* run : runs_)
        run->learner.until =
            run->stopping.finished ? run->learner.state.step : run->next_evaluation();
      backend_.advance(
          std::min(Clock::now() + kPause, config_.deadline.value_or(Clock::time_point::max())),
          context_);
      if (std::ranges::all_of(
              runs_, [](auto* run) { return run->learner.state.step >= run->learner.until; }))
        evaluate();
      if (checkpoint != nullptr && (checkpoint->due() || context_.cancelled()))
        checkpoint->save(backend_);
      context_.throw_if_cancelled();
      if (config_.deadline) fit_to_deadline(*config_.deadline);
      if (context_.on_progress) context_.on_progress(progress());
    }
    if (checkpoint != nullptr) checkpoint->save(backend_);
    for (std::size_t index = 0; index < runs_.size(); ++index) finish(index);
    if (shortened_) context_.notice("the time limit cut training short");
  }

 private:
  void evaluate() {
    std::vector<OutputRequest> requests;
    for (std::size_t index = 0; index < runs_.size(); ++index) {
      TrainingRun& run = *runs_[index];
      if (run.stopping.finished) continue;
      run.stopping.outputs.resize(run.valid.size() * run.learner.network.outputs);
      requests.push_back({index, run.valid, run.stopping.outputs.data()});
    }
    backend_.predict(requests);
    pool_.run(requests.size(),
              [&](std::size_t task, int /*thread*/) { runs_[requests[task].learner]->evaluate(); });

    // This is read before any run stops, so that the order of the runs does not matter.
    std::vector<bool> deciders_finished;
    for (const TrainingRun* run : runs_) {
      deciders_finished.push_back(
          std::ranges::all_of(run->deciders, [](auto* other) { return other->stopping.finished; }));
    }
    for (const OutputRequest& request : requests) {
      TrainingRun& run = *runs_[request.learner];
      if (run.config.keep_best && run.select()) keep_latest(request.learner);
      run.stop_or_go_on(deciders_finished[request.learner]);
    }
    for (const OutputRequest& request : requests) runs_[request.learner]->drop_if_behind();
  }

  void keep_latest(std::size_t index) {
    backend_.fetch(index, false);
    runs_[index]->keep_latest();
  }

  void finish(std::size_t index) {
    EarlyStopping& stopping = runs_[index]->stopping;
    backend_.fetch(index, false);
    if (!runs_[index]->config.keep_best) runs_[index]->keep_latest();
    if (!std::ranges::all_of(stopping.best_weights, [](float w) { return std::isfinite(w); }))
      runs_[index]->fail_diverged(stopping.points[stopping.best].epoch);
  }

  // The cost of steps_of(index of a run, its learner) steps of each run.
  template <class Steps>
  [[nodiscard]] double flops(const Steps& steps_of) const {
    double sum = 0;
    for (std::size_t index = 0; index < runs_.size(); ++index) {
      const Learner& learner = runs_[index]->learner;
      sum += learner.flops_per_step() * static_cast<double>(steps_of(index, learner));
    }
    return sum;
  }

  [[nodiscard]] double flops_done() const {
    return flops([](std::size_t /*index*/, const Learner& learner) { return learner.state.step; });
  }

  // The steps that a run would take in all if there were no time limit.
  [[nodiscard]] std::int64_t planned_steps(std::size_t index) const {
    return runs_[index]->stopping.finished ? runs_[index]->learner.state.step
                                           : planned_steps_[index];
  }

  // Shortens the schedules to what the pace so far allows, so that learning rates still fall to
  // their final values before the deadline.
  void fit_to_deadline(Clock::time_point deadline) {
    const Clock::time_point now = Clock::now();
    const double done = flops_done();
    const double planned =
        flops([&](std::size_t index, const Learner&) { return planned_steps(index); });
    const double pace = (done - flops_at_start_) / Seconds(now - start_).count();
    // Time is kept for the last evaluation, which costs about an eighth of an epoch: it predicts a
    // quarter as many rows, and a prediction costs under half as much as a training step.
    const double last_evaluation =
        flops([](std::size_t, const Learner& l) { return l.steps_per_epoch(); }) / 8;
    const double affordable = pace * Seconds(deadline - now).count() - last_evaluation;
    const double fraction = std::clamp(affordable / (planned - done + 1), 0.0, 1.0);
    // The pace is unreliable during the first tenth of the time, and acting on it could shorten a
    // run that will finish in time.
    if (fraction > 0 && now - start_ < (deadline - start_) / 10) return;
    for (std::size_t index = 0; index < runs_.size(); ++index) {
      LearnerState& state = runs_[index]->learner.state;
      const std::int64_t left = planned_steps(index) - state.step;
      const auto allowed = std::llround(fraction * static_cast<double>(left));
      if (left > 0) state.total_steps = std::max<std::int64_t>(1, state.step + allowed);
      shortened_ = shortened_ || allowed < left;
    }
  }

  // Reports the mean of the runs' latest points.
  [[nodiscard]] Progress progress() const {
    Progress progress{.metric = config_.metric, .latest = {}};
    progress.fraction = flops_done() / flops([&](std::size_t index, const Learner& learner) {
                          return std::min(learner.state.total_steps, planned_steps(index));
                        });
    for (const auto field : kCurveFields) {
      double sum = 0;
      double count = 0;
      for (const TrainingRun* run : runs_) {
        const std::vector<CurvePoint>& points = run->stopping.points;
        progress.points = std::max(progress.points, static_cast<int>(points.size()));
        if (points.empty() || std::isnan(points.back().*field)) continue;
        sum += points.back().*field;
        ++count;
      }
      if (count > 0) progress.latest.*field = sum / count;
    }
    return progress;
  }

  std::span<TrainingRun* const> runs_;
  Backend& backend_;
  const LoopConfig& config_;
  ThreadPool& pool_;
  const Context& context_;

  std::vector<std::int64_t> planned_steps_;
  Clock::time_point start_ = Clock::now();
  double flops_at_start_ = 0;
  bool shortened_ = false;
};

}  // namespace

void run_training(std::span<TrainingRun* const> runs, Backend& backend, const LoopConfig& config,
                  ThreadPool& pool, const Context& context) {
  Loop(runs, backend, config, pool, context).run();
}

}  // namespace tabmlp
