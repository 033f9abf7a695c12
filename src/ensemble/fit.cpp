#include "ensemble/fit.h"

#include "base/machine.h"
#include "ensemble/assemble.h"

namespace tabmlp {
namespace {

// This fraction of the time that is left when training starts is kept for blending and saving.
constexpr double kFinishingFraction = 0.07;

}  // namespace

TrainedModel fit_model(const Table& table, const Options& options, const Context& context,
                       const Table* valid, const Executor& executor,
                       const std::optional<Sampling>& sampling) {
  const Clock::time_point started = context.started.value_or(Clock::now());
  ThreadPool pool(threads_or_default(options.threads));
  const CheckedDataset dataset = prepare_dataset(table, valid, options, pool, context, sampling);

  std::optional<Clock::time_point> deadline;
  if (options.time_limit) {
    const auto left = std::chrono::duration<double>(*options.time_limit) - (Clock::now() - started);
    deadline =
        Clock::now() + std::chrono::duration_cast<Clock::duration>(left * (1 - kFinishingFraction));
  }
  FittedMembers fitted = fit_members(dataset, executor, deadline, pool, context);
  TrainedModel model =
      assemble_model(dataset, std::move(fitted.results), table.rows(), pool, context);
  model.loop_seconds = fitted.loop_seconds;
  return model;
}

}  // namespace tabmlp
