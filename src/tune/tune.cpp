// Implements tabmlp/tune.h: a grid search over sweeps, or a random search within a time limit.

#include "tabmlp/tune.h"

#include <algorithm>
#include <cmath>
#include <set>
#include <span>

#include "base/fail.h"
#include "ensemble/fit.h"
#include "export/training_files.h"
#include "metrics/metric.h"
#include "options/resolve.h"
#include "tune/search_space.h"
#include "tune/trials.h"

namespace tabmlp {
namespace {

constexpr double kDefaultSeconds = 60;
// The random search first trains each candidate for this fraction of the epochs that the first
// trial took. Only a candidate in the best third of those short runs is then trained in full.
constexpr double kShortRunFraction = 0.2;
constexpr std::size_t kPromoteOneIn = 3;
// The most draws for one batch. If none of them is new, the search space counts as exhausted.
constexpr int kMostRepeatedDraws = 200;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// Runs trials in batches of the runner's width, records them, and keeps the best model.
class Tuner {
 public:
  Tuner(const TrialRunner& runner, Options options, const Context& context)
      : runner_(runner), options_(std::move(options)), context_(context) {
    // These files are written once, for the best model, and not for every trial.
    options_.oof.reset();
    options_.history.reset();
  }

  // Trains every combination in full, except those for which the time limit leaves no room.
  void sweep(std::span<const Options> combinations) {
    // Reject an invalid combination before any time is spent on training.
    for (const Options& changes : combinations) resolve(merge(options_, changes));
    // Without a time limit there is nothing to check between batches, so a parallel runner gets all
    // trials at once and need not wait for the slowest of each batch.
    const bool at_once = runner_.width > 1 && !options_.time_limit;
    while (trials_.size() < combinations.size()) {
      const auto left = combinations.subspan(trials_.size());
      if (best_ && options_.time_limit && seconds_left() < trials_.back().seconds) {
        trials_.push_back(
            {.changes = left[0], .seconds = trials_.back().seconds, .dropped = "out of time"});
        continue;
      }
      fraction_ = static_cast<double>(trials_.size()) / static_cast<double>(combinations.size());
      run_in_full(at_once ? left : left.first(std::min(runner_.width, left.size())), true);
    }
  }

  // Trains the given options unchanged, and then random variations until the time is spent.
  void search() {
    if (!options_.time_limit) options_.time_limit = kDefaultSeconds;
    run_in_full(std::vector<Options>(1), false);
    if (!best_) return;
    const auto epochs = std::max<std::int64_t>(
        1, std::llround(kShortRunFraction * best_->history()[0].points.back().epoch));
    std::vector<double> short_errors;
    while (seconds_left() > trials_[0].seconds) {
      const std::vector<Options> drawn = draw();
      if (drawn.empty()) return;
      fraction_ = 1 - seconds_left() / *options_.time_limit;
      std::vector<Options> promoted;
      const std::vector<TrialResult> results = run(drawn, {.epochs = epochs});
      for (std::size_t i = 0; i < drawn.size(); ++i) {
        Trial trial = to_trial(drawn[i], results[i]);
        const double error = short_errors.emplace_back(error_of(trial));
        const auto better =
            std::ranges::count_if(short_errors, [&](double e) { return e < error; });
        const bool promising =
            std::cmp_less(better, std::max<std::size_t>(1, short_errors.size() / kPromoteOneIn));
        if (trial.dropped.empty() && promising &&
            seconds_left() > trial.seconds / kShortRunFraction) {
          promoted.push_back(drawn[i]);
          continue;
        }
        if (trial.dropped.empty())
          trial.dropped = promising ? "out of time" : "trailed after " + counted(epochs, "epoch");
        trials_.push_back(trial);
      }
      run_in_full(promoted, false);
    }
  }

  Tuning finish() && {
    if (!best_) throw Error(trials_[0].dropped);
    std::ranges::stable_sort(
        trials_, {}, [&](const Trial& t) { return std::pair(!t.dropped.empty(), error_of(t)); });
    for (const std::string& text : best_->warnings()) context_.warn(text);
    return {std::move(trials_), std::move(*best_)};
  }

 private:
  [[nodiscard]] double seconds_left() const { return *options_.time_limit - seconds_since(start_); }

  // Turns a score into a value for which lower is better. A trial without a score ranks last.
  [[nodiscard]] double error_of(const Trial& trial) const {
    return std::isnan(trial.score) ? HUGE_VAL : sign_ * trial.score;
  }

  // Draws a batch of options that have not been tried. It is empty if the draws only repeat old
  // ones.
  std::vector<Options> draw() {
    std::vector<Options> drawn;
    for (int repeats = 0; repeats < kMostRepeatedDraws && drawn.size() < runner_.width; ++repeats) {
      const Options changes = draw_options(options_, random_);
      if (tried_.insert(recipe_text(changes)).second) drawn.push_back(changes);
    }
    return drawn;
  }

  std::vector<TrialResult> run(std::span<const Options> batch, const Options& overrides = {}) {
    Context context{.cancel = context_.cancel, .started = start_};
    // Every trial reads the same table, so only the first batch's notices and warnings are passed
    // on.
    std::vector<std::string> warnings;
    context.on_warning = [&](const std::string& text) { warnings.push_back(text); };
    if (trials_.empty()) context.on_notice = context_.on_notice;
    if (context_.on_progress) {
      context.on_progress = [&](Progress progress) {
        progress.fraction = fraction_;
        context_.on_progress(progress);
      };
    }
    std::vector<Options> trial_options;
    for (const Options& changes : batch)
      trial_options.push_back(merge(merge(options_, changes), overrides));
    std::vector<TrialResult> results = runner_.run(trial_options, context);
    if (trials_.empty()) forward_reading_warnings(warnings, results);
    return results;
  }

  // Passes on the warnings that are not stored in any trial's model, such as those about reading
  // the table. Stored warnings are given by finish(), and only for the best model.
  void forward_reading_warnings(std::span<const std::string> warnings,
                                std::span<const TrialResult> results) const {
    std::set<std::string> seen;
    for (const TrialResult& result : results) {
      if (result.model)
        seen.insert(result.model->warnings().begin(), result.model->warnings().end());
    }
    for (const std::string& text : warnings) {
      if (seen.insert(text).second) context_.warn(text);
    }
  }

  // Scores are comparable only on the same validation rows, which are those with an out-of-fold
  // prediction.
  void check_same_rows(const TrainedModel& model, const Options& changes) {
    const Predictions& predictions = model.out_of_fold;
    std::vector<bool> scored(predictions.rows);
    for (std::size_t row = 0; row < scored.size(); ++row)
      scored[row] =
          !std::isnan(predictions.values[row * (predictions.values.size() / scored.size())]);
    if (scored_rows_.empty()) scored_rows_ = scored;
    if (scored == scored_rows_) return;
    fail<UsageError>(
        "the trial with {} is scored on other rows than the first, so they cannot be ranked; "
        "score all trials on the same rows with --folds or --valid, or drop that --sweep",
        join(split(trim(recipe_text(changes)), '\n'), ", "));
  }

  // A loss may bring its own default metric, and each loss, quantile and power has its own
  // deviance.
  void check_same_metric(const Model& model) {
    const Options& options = model.options();
    std::string metric = model.metric();
    if (metric == "deviance")
      metric = fmt::format("{} {}", *options.loss,
                           options.quantile.value_or(options.tweedie_power.value_or(0)));
    if (metric_.empty()) metric_ = metric;
    if (metric != metric_)
      fail<UsageError>(
          "the trials' losses are scored in different ways, so they cannot be ranked; "
          "score them all by --metric rmse or mae, or drop that --sweep");
  }

  Trial to_trial(const Options& changes, const TrialResult& result) {
    Trial trial{.changes = changes, .seconds = result.seconds, .dropped = result.failure};
    if (const auto& model = result.model) {
      if (!model->validation())
        fail<UsageError>("tune ranks trials on validation rows, and there are none");
      check_same_rows(*model, changes);
      check_same_metric(*model);
      sign_ = higher_is_better(from_name<Metric>(model->metric())) ? -1 : 1;
      trial.score = model->validation()->scores[model->metric()];
    }
    return trial;
  }

  void run_in_full(std::span<const Options> batch, bool keep_models) {
    std::vector<TrialResult> results = run(batch);
    for (std::size_t i = 0; i < batch.size(); ++i) {
      Trial& trial = trials_.emplace_back(to_trial(batch[i], results[i]));
      std::optional<TrainedModel>& model = results[i].model;
      if (model && keep_models) trial.model = *model;
      if (model && (!best_ || error_of(trial) < least_error_)) {
        least_error_ = error_of(trial);
        best_ = std::move(model);
      }
    }
  }

  const TrialRunner& runner_;
  Options options_;
  std::string metric_;  // What the first trial was scored by.
  const Context& context_;
  Clock::time_point start_ = context_.started.value_or(Clock::now());
  Random random_{static_cast<std::uint64_t>(options_.seed.value_or(0))};
  // The recipes of the changes tried so far. The empty one is the first trial's.
  std::set<std::string> tried_ = {""};
  std::vector<bool> scored_rows_;  // whether each row of the table is a validation row
  double fraction_ = 0;            // the progress of the whole search, from 0 to 1
  double sign_ = 1;                // It is -1 if a higher score is better.
  std::vector<Trial> trials_;
  std::optional<TrainedModel> best_;
  double least_error_ = HUGE_VAL;
};

}  // namespace

TrialResult run_trial(const Table& table, const Options& options, const Context& context,
                      const Table* valid) {
  const Clock::time_point start = Clock::now();
  TrialResult result;
  try {
    result.model = fit_model(table, options, context, valid);
  } catch (const Diverged& error) {
    result.failure = error.what();
  }
  result.seconds = seconds_since(start);
  return result;
}

Tuning tune(const Table& table, const Options& options, const std::vector<std::string>& sweeps,
            const Context& context, const Table* valid) {
  const auto in_turn = [&](const std::vector<Options>& batch, const Context& each) {
    std::vector<TrialResult> results;
    results.reserve(batch.size());
    for (const Options& trial : batch) results.push_back(run_trial(table, trial, each, valid));
    return results;
  };
  return tune_with({.run = in_turn}, table, options, sweeps, context);
}

Tuning tune_with(const TrialRunner& runner, const Table& table, const Options& options,
                 const std::vector<std::string>& sweeps, const Context& context) {
  if (options.checkpoint) fail<UsageError>("--checkpoint resumes one training, and tune runs many");
  check_training_files(options, context);
  Tuner tuner(runner, options, context);
  if (sweeps.empty()) {
    tuner.search();
  } else {
    tuner.sweep(expand_sweeps(sweeps));
  }
  Tuning tuning = std::move(tuner).finish();
  write_training_files(tuning.best, table, options, context);
  return tuning;
}

}  // namespace tabmlp
