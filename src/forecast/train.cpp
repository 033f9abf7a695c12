// Trains a forecaster: reads the history, runs the backtests and fits the final model.

#include <algorithm>
#include <atomic>
#include <limits>

#include "base/machine.h"
#include "base/thread_pool.h"
#include "forecast/parts.h"
#include "options/resolve.h"
#include "schema/rows.h"

namespace tabmlp {
namespace {

constexpr std::size_t kFewestValues = 3;

void check_length(const History& history, const Table& table, int horizon, const Context& context) {
  std::size_t longest = 0;
  for (const Series& series : history.series)
    longest = std::max(longest, count_present(series.values));
  if (longest < kFewestValues)
    fail("{}: the longest series has {}, and a forecast needs {}", table.source(),
         counted(longest, "value"), kFewestValues);
  if (2 * static_cast<std::size_t>(horizon) > longest) {
    context.warn(fmt::format(
        "the longest series has only {}, so most of a horizon of {} cannot be backtested, and the "
        "score is too good; shorten --horizon, or give more history",
        counted(longest, "value"), horizon));
  }
}

}  // namespace

TrainedForecaster train_forecaster(const Table& history, const Options& options,
                                   const Context& context, const Table* future) {
  check_forecast_options(options);
  const int threads = threads_or_default(options.threads);
  const auto horizon = static_cast<int>(*options.horizon);
  auto parts = std::make_shared<ForecasterParts>();
  parts->options = without_run_options(options);
  parts->format = infer_format(history, future, options, context);
  const HistoryFormat& format = parts->format;
  const History periods = learn_history(history, parts->format, threads, context);
  check_forecast_size(periods, format.timeline, horizon);
  check_length(periods, history, horizon, context);

  // The models are small, so each trains on threads of its own. The last task is the final model.
  const std::vector<Cuts> cuts = plan_cuts(periods, horizon);
  const std::size_t models = cuts.size() + 1;
  std::vector<std::vector<BacktestPoint>> by_model(cuts.size());
  Options each = options;
  each.threads = (threads + models - 1) / models;
  std::atomic<int> finished = 0;
  ThreadPool(threads).run(models, [&](std::size_t task, int thread) {
    Context own{.cancel = context.cancel};
    // Callbacks must run on the calling thread.
    if (thread == 0 && context.on_progress) {
      own.on_progress = [&](const Progress& progress) {
        const double running = std::min<double>(threads, static_cast<double>(models) - finished);
        context.on_progress(
            {(finished + running * progress.fraction) / static_cast<double>(models), "", 0, {}});
      };
    }
    if (task < cuts.size()) {
      by_model[task] = run_backtests(periods, format, cuts[task], each, own);
    } else {
      parts->model =
          fit_point_model(periods, format, std::numeric_limits<std::int64_t>::max(), each, own);
    }
    ++finished;
  });

  auto backtested = std::make_shared<BacktestPoints>();
  for (const Series& series : periods.series) backtested->keys.push_back(series.key);
  std::vector<BacktestPoint>& points = backtested->points;
  for (const std::vector<BacktestPoint>& some : by_model)
    points.insert(points.end(), some.begin(), some.end());
  const double share = blend_points(points, periods);
  parts->share = parts->model.network ? share : 0;
  parts->errors = fit_error_model(points);
  parts->backtest = score_backtests(points);

  TrainedForecaster forecaster(parts);
  forecaster.backtest_points = backtested;
  return forecaster;
}

}  // namespace tabmlp
