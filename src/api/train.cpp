#include "tabmlp/train.h"

#include "base/fail.h"
#include "base/machine.h"
#include "ensemble/assemble.h"
#include "ensemble/executor.h"
#include "ensemble/parts.h"
#include "ensemble/score_warnings.h"
#include "export/training_files.h"
#include "metrics/labels.h"
#include "mlp/loop.h"
#include "options/resolve.h"

namespace tabmlp {
namespace {

using Seconds = std::chrono::duration<double>;

// A tuned blend's score on its own rows tells little, and is not worth another pass over many.
constexpr std::size_t kTunedScoredRows = 5'000;
// Of the time that is left when training starts, for blending, scoring and saving.
constexpr double kFinishingShare = 0.07;

}  // namespace

TrainedModel train(const Table& table, const Options& options, const Context& context,
                   const Table* valid) {
  return train_at({}, table, options, context, valid);
}

TrainedModel train_at(const Executor& executor, const Table& table, const Options& options,
                      const Context& context, const Table* valid) {
  check_training_files(options, context);
  const Clock::time_point started = context.started.value_or(Clock::now());
  const Family family = family_of(resolve(options));
  ThreadPool pool(threads_or_default(options.threads));
  const Dataset dataset = prepare_dataset(table, valid, options, pool, context, executor.sampling);

  std::optional<double> core_seconds;
  std::optional<Clock::time_point> deadline;
  if (options.time_limit) {
    const double seconds =
        (*options.time_limit - Seconds(Clock::now() - started).count()) * (1 - kFinishingShare);
    deadline = Clock::now() + std::chrono::duration_cast<Clock::duration>(Seconds(seconds));
    core_seconds = seconds * executor.cores.value_or(pool.size());
  }
  Plan plan = family == Family::tuned ? plan_tuned(dataset, core_seconds, pool, context)
                                      : plan_plain(dataset, pool);
  const Clock::time_point loop_start = Clock::now();
  std::vector<EarlyStopping> stoppings =
      run_training(dataset, plan, deadline, pool, context, executor.make_backend);
  const Seconds loop_time = Clock::now() - loop_start;
  const bool sample = family == Family::tuned || options.time_limit;
  TrainedModel model = assemble_model(dataset, std::move(plan), std::move(stoppings), table.rows(),
                                      sample ? kTunedScoredRows : table.rows(), pool, context);
  model.loop_seconds = loop_time.count();

  write_training_files(model, table, options, context);
  return model;
}

Evaluation evaluate(const Model& model, const Table& table, const PredictOptions& options,
                    const Context& context) {
  return score_predictions(model, table, model.predict(table, options, context), context);
}

Evaluation score_predictions(const Model& model, const Table& table, const Predictions& predictions,
                             const Context& context) {
  const ModelParts& parts = model.parts();
  if (predictions.values.size() != table.rows() * parts.target.width())
    fail<UsageError>("the predictions are not of this model and table");
  const TargetColumns target_columns = read_targets(table, parts.schema, 1, context);
  const Labels labels =
      Labels{parts.target.actual(target_columns.targets), target_columns.weights}.select(
          target_columns.rows);
  const std::size_t width = parts.target.width();
  const auto unknown = std::ranges::count(labels.actual.values, static_cast<double>(width));
  if (model.is_classifier() && unknown > 0) {
    context.warn(
        fmt::format("{} of a class that the model never saw, counted as wrong; check the labels' "
                    "spelling, or train on such rows",
                    counted(unknown, "row")));
  }

  std::vector<double> predicted;
  for (const std::uint32_t row : target_columns.rows) {
    const double* first = &predictions.values[row * width];
    predicted.insert(predicted.end(), first, first + width);
  }
  const Validation result{"",
                          target_columns.rows.size(),
                          labels.scores(parts.target, predicted),
                          labels.constant_scores(parts.target, from_name<Metric>(model.metric())),
                          {}};
  if (const auto warning = evaluation_warning(model, result)) context.warn(*warning);
  return {result.rows, result.scores};
}

}  // namespace tabmlp
