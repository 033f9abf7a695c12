#include "tabmlp/tune.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "api/training_files.h"
#include "base/fail.h"
#include "metrics/scores.h"
#include "options/resolve.h"
#include "train/search_space.h"
#include "train/watch.h"

namespace tabmlp {
namespace {

constexpr double kDefaultSeconds = 60;
// A search first gives each trial a short run, and a full one only to the best third of those.
constexpr double kShortRun = 0.2;
constexpr std::size_t kPromoteOneIn = 3;
constexpr int kMostRepeatedDraws = 200;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

class Tuner {
 public:
  Tuner(const Table& table, const Table* valid, Options options, const Context& context)
      : table_(table), valid_(valid), options_(std::move(options)), context_(context) {
    options_.oof.reset();
    options_.history.reset();
  }

  void sweep(const std::vector<Options>& combinations) {
    for (const Options& changes : combinations) resolve(merge(options_, changes));
    for (const Options& changes : combinations) {
      if (best_ && options_.time_limit && seconds_left() < trials_.back().seconds) {
        trials_.push_back(
            {.changes = changes, .seconds = trials_.back().seconds, .dropped = "out of time"});
        continue;
      }
      fraction_ = static_cast<double>(trials_.size()) / static_cast<double>(combinations.size());
      run_in_full(changes, true);
    }
  }

  void search() {
    if (!options_.time_limit) options_.time_limit = kDefaultSeconds;
    run_in_full({}, false);
    if (!best_) return;
    const auto epochs = std::max<std::int64_t>(
        1, std::llround(kShortRun * best_->history()[0].points.back().epoch));
    Random random(static_cast<std::uint64_t>(options_.seed.value_or(0)));
    std::set<std::string> tried = {""};
    std::vector<double> short_errors;
    for (int repeats = 0; repeats < kMostRepeatedDraws && seconds_left() > trials_[0].seconds;) {
      const Options changes = draw_options(options_, random);
      repeats = tried.insert(recipe_text(changes)).second ? 0 : repeats + 1;
      if (repeats > 0) continue;
      fraction_ = 1 - seconds_left() / *options_.time_limit;
      Trial trial{.changes = changes};
      run(trial, merge(changes, {.epochs = epochs}));
      const double error = short_errors.emplace_back(error_of(trial));
      const auto better = std::ranges::count_if(short_errors, [&](double e) { return e < error; });
      const bool promising =
          std::cmp_less(better, std::max<std::size_t>(1, short_errors.size() / kPromoteOneIn));
      if (trial.dropped.empty() && promising && seconds_left() > trial.seconds / kShortRun) {
        run_in_full(changes, false);
        continue;
      }
      if (trial.dropped.empty())
        trial.dropped = promising ? "out of time" : "trailed after " + counted(epochs, "epoch");
      trials_.push_back(trial);
    }
  }

  Tuning finish() && {
    if (!best_) throw Error(trials_[0].dropped);
    std::ranges::stable_sort(
        trials_, {}, [&](const Trial& t) { return std::pair(!t.dropped.empty(), error_of(t)); });
    return {std::move(trials_), std::move(*best_)};
  }

 private:
  [[nodiscard]] double seconds_left() const { return *options_.time_limit - seconds_since(start_); }

  [[nodiscard]] double error_of(const Trial& trial) const {
    return std::isnan(trial.score) ? HUGE_VAL : sign_ * trial.score;
  }

  // One trial's failure, such as divergence, is its result and not the search's.
  std::optional<TrainedModel> run(Trial& trial, const Options& changes) {
    Context context{.cancel = context_.cancel, .started = start_};
    if (trials_.empty()) context.on_notice = context_.on_notice;  // the rest would repeat them
    if (context_.on_progress) {
      context.on_progress = [&](Progress progress) {
        progress.fraction = fraction_;
        context_.on_progress(progress);
      };
    }
    const Clock::time_point start = Clock::now();
    std::optional<TrainedModel> model;
    try {
      model = train(table_, merge(options_, changes), context, valid_);
      if (!model->validation())
        fail<UsageError>("tune ranks trials on validation rows, and there are none");
      sign_ = higher_is_better(from_name<Metric>(model->metric())) ? -1 : 1;
      trial.score = model->validation()->scores[model->metric()];
    } catch (const Diverged& error) {
      trial.dropped = error.what();
    }
    trial.seconds = seconds_since(start);
    return model;
  }

  void run_in_full(const Options& changes, bool keep_model) {
    Trial trial{.changes = changes};
    std::optional<TrainedModel> model = run(trial, changes);
    if (model && keep_model) trial.model = *model;
    if (model && (!best_ || error_of(trial) < least_error_)) {
      least_error_ = error_of(trial);
      best_ = std::move(model);
    }
    trials_.push_back(std::move(trial));
  }

  const Table& table_;
  const Table* valid_;
  Options options_;
  const Context& context_;
  Clock::time_point start_ = context_.started.value_or(Clock::now());
  double fraction_ = 0;
  double sign_ = 1;
  std::vector<Trial> trials_;
  std::optional<TrainedModel> best_;
  double least_error_ = HUGE_VAL;
};

}  // namespace

Tuning tune(const Table& table, const Options& options, const std::vector<std::string>& sweeps,
            const Context& context, const Table* valid) {
  if (options.checkpoint) fail<UsageError>("--checkpoint resumes one training, and tune runs many");
  Tuner tuner(table, valid, options, context);
  if (sweeps.empty()) {
    tuner.search();
  } else {
    tuner.sweep(expand_sweeps(sweeps));
  }
  Tuning tuning = std::move(tuner).finish();
  write_training_files(tuning.best, table, options);
  return tuning;
}

}  // namespace tabmlp
