#include "ensemble/fit_members.h"

#include <zlib.h>

#include <algorithm>
#include <cmath>

#include "base/machine.h"
#include "base/random.h"
#include "mlp/loop.h"
#include "options/resolve.h"

namespace tabmlp {
namespace {

using Seconds = std::chrono::duration<double>;

// A cautious figure for one core, used only to choose what fits in a time limit.
constexpr double kFlopsPerSecond = 4e10;

template <class Config>
concept NetworkConfig = requires(MlpRun run, Config config, Dataset dataset) {
  describe(run, config, dataset);
};

double metric_of(Metric metric, const TargetTransform& target, const Labels& labels,
                 std::span<const float> outputs) {
  if (metric != Metric::accuracy) return labels.score(metric, target, target.predictions(outputs));
  // Logits rank the classes as probabilities do, and for a tiny network the softmax would take
  // longer than the epoch. A single logit is compared with a zero.
  const std::size_t stride = target.outputs();
  Matrix<double> logits(labels.rows(), target.width());
  for (std::size_t j = 0; j < stride; ++j) {
    for (std::size_t row = 0; row < labels.rows(); ++row)
      logits[row][logits.width - stride + j] = outputs[row * stride + j];
  }
  return labels.score(metric, target, logits.values);
}

// Gives a run all that does not depend on its configuration.
void connect(MlpRun& run, const Dataset& dataset) {
  const Fold& fold = dataset.plan.folds[run.fold];
  const Encoded& encoded = dataset.encoded(run.fold);
  Learner& learner = run.learner;
  learner.features.shared = &encoded.inputs;
  learner.targets = &encoded.targets;
  learner.rows = fold.train;
  learner.cursor.epoch_rows =
      std::llround(dataset.sample_ratio.value_or(0) * static_cast<double>(fold.train.size()));
  learner.network.outputs = encoded.target.outputs();
  learner.config.objective = encoded.target.objective;
  run.valid = fold.valid;
  run.may_decide_alone = !fold.forward || fold.role == FoldRole::inner;
  run.callback = [&, valid_labels = dataset.labels.select(fold.valid)](TrainingRun& evaluated,
                                                                       CurvePoint& point) {
    const LearnerState& state = evaluated.learner.state;
    point.training_metric = metric_of(dataset.metric, encoded.target,
                                      dataset.labels.select(state.seen_rows), state.seen_outputs);
    point.validation_metric =
        metric_of(dataset.metric, encoded.target, valid_labels, evaluated.stopping.outputs);
  };
}

MlpRuns describe_runs(const Dataset& dataset, std::span<const MemberConfig> configs) {
  const std::vector<Fold>& folds = dataset.plan.folds;
  MlpRuns runs;
  for (std::size_t configuration = 0; configuration < configs.size(); ++configuration) {
    const auto add_runs = [&]<class Config>(const Config& config) {
      if constexpr (NetworkConfig<Config>) {
        const std::size_t first = runs.size();
        runs.resize(first + folds.size());
        for (std::size_t fold = 0; fold < folds.size(); ++fold) {
          MlpRun& run = runs[first + fold];
          run.configuration = configuration;
          run.fold = fold;
          run.learner.seed = derive_seed(dataset.plan.splitter.seed, first + fold + 1);
          for (const std::size_t other : folds[fold].deciders)
            run.deciders.push_back(&runs[first + other]);
          connect(run, dataset);
          describe(run, config, dataset);
        }
      }
    };
    std::visit(add_runs, configs[configuration].kind);
  }
  return runs;
}

// The preset's configurations, cut to those that can have half their schedule, or ten epochs,
// within `core_seconds`.
std::vector<MemberConfig> choose_configs(const Dataset& dataset, std::optional<double> core_seconds,
                                         const Context& context) {
  const InputShape shape = dataset.encoded().encoder.shape();
  std::vector<MemberConfig> configs = dataset.preset.members(dataset.options, shape);
  // Target encodings from a sample would hand the sample's own rows their targets.
  std::erase_if(configs, [&](const MemberConfig& config) {
    const auto* mlp = std::get_if<TunedMlpConfig>(&config.kind);
    return dataset.sample_ratio && mlp != nullptr && mlp->target_encoding;
  });
  if (!core_seconds || dataset.preset.hand_tuned || dataset.options.preset == "fast")
    return configs;

  double flops = *core_seconds * kFlopsPerSecond;
  for (const MlpRun& run : describe_runs(dataset, configs)) {
    const Learner& learner = run.learner;
    flops -=
        learner.flops_per_step() * static_cast<double>(std::min(learner.state.total_steps / 2,
                                                                10 * learner.steps_per_epoch()));
    if (flops >= 0) continue;
    if (run.configuration == 0) {
      context.notice("the time limit leaves room only for the fast preset's networks");
      return dataset.preset.members(merge(dataset.options, {.preset = "fast"}), shape);
    }
    // Members that are not networks cost almost nothing, so they stay.
    const std::size_t all = configs.size();
    const auto is_network = [](const MemberConfig& config) {
      return std::visit([]<class Config>(const Config&) { return NetworkConfig<Config>; },
                        config.kind);
    };
    const auto later = configs.begin() + static_cast<std::ptrdiff_t>(run.configuration);
    configs.erase(std::remove_if(later, configs.end(), is_network), configs.end());
    context.notice(
        fmt::format("the time limit leaves room for {} of the {} settings", configs.size(), all));
    break;
  }
  return configs;
}

// Stands for the options, the encoded rows and the folds, so that a checkpoint resumes only its own
// run.
std::string fingerprint_of(const Dataset& dataset, std::size_t runs) {
  uLong crc = 0;
  const auto add = [&](const auto& values) {
    const auto bytes = std::as_bytes(std::span(values));
    if (!bytes.empty())
      crc = crc32_z(crc, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
  };
  add(recipe_text(without_run_options(dataset.options)));
  add(dataset.encoded().inputs.dense.values);
  add(dataset.encoded().inputs.levels.values);
  add(dataset.encoded().inputs.sparse.entries);
  add(dataset.labels.actual.values);
  add(dataset.labels.weights);
  for (const Fold& fold : dataset.plan.folds) {
    add(fold.train);
    add(fold.valid);
  }
  return fmt::format("{} members, {:08x}", runs, crc);
}

// Fits a member that is not a network, and leaves the result of a network as it is.
void fit_directly(FoldResult& result, const MemberConfig& member_config, const Dataset& dataset) {
  const auto fit = [&]<class Config>(const Config& config) {
    if constexpr (!NetworkConfig<Config>) {
      Member& member = result.member;
      const Fold& fold = dataset.plan.folds[member.fold];
      const Encoded& encoded = dataset.encoded(member.fold);
      Features features = member.features(encoded.inputs);
      member.predictor = fit_member(config, features, encoded.targets, fold.train);
      Member::Workspace workspace;
      result.outputs.resize(fold.valid.size() * encoded.target.outputs());
      member.predict(features, fold.valid, workspace, result.outputs.data());
    }
  };
  std::visit(fit, member_config.kind);
}

}  // namespace

Learners learners_of(MlpRuns& runs) {
  Learners learners;
  for (MlpRun& run : runs) learners.push_back(&run.learner);
  return learners;
}

MlpRuns plan_runs(const Dataset& dataset, std::span<const MemberConfig> configs, ThreadPool& pool,
                  const Context& context) {
  MlpRuns runs = describe_runs(dataset, configs);
  check_size(learners_of(runs), available_bytes());
  pool.run(runs.size(), [&](std::size_t index, int /*thread*/) {
    context.throw_if_cancelled();
    const auto start = [&]<class Config>(const Config& config) {
      if constexpr (NetworkConfig<Config>) initialise(runs[index], config, dataset);
    };
    std::visit(start, configs[runs[index].configuration].kind);
  });
  return runs;
}

double train_runs(MlpRuns& runs, const Dataset& dataset, const Executor& executor,
                  std::optional<Clock::time_point> deadline, ThreadPool& pool,
                  const Context& context) {
  const Clock::time_point start = Clock::now();
  const Options& options = dataset.options;
  std::vector<TrainingRun*> all;
  for (MlpRun& run : runs) all.push_back(&run);
  std::optional<Checkpoint> checkpoint;
  if (options.checkpoint)
    checkpoint.emplace(*options.checkpoint, fingerprint_of(dataset, runs.size()), all, context);
  const auto backend = executor.make_backend
                           ? executor.make_backend(dataset, runs, pool)
                           : make_backend(*options.device, learners_of(runs), pool);
  run_training(all, *backend, {*options.metric, deadline, checkpoint ? &*checkpoint : nullptr},
               pool, context);
  return Seconds(Clock::now() - start).count();
}

FittedMembers fit_members(const Dataset& dataset, const Executor& executor,
                          std::optional<Clock::time_point> deadline, ThreadPool& pool,
                          const Context& context) {
  std::optional<double> core_seconds;
  if (deadline)
    core_seconds = Seconds(*deadline - Clock::now()).count() * executor.cores.value_or(pool.size());
  const std::vector<MemberConfig> configs = choose_configs(dataset, core_seconds, context);
  const std::size_t folds = dataset.plan.folds.size();
  FoldResults results(configs.size(), std::vector<FoldResult>(folds));
  pool.run(configs.size() * folds, [&](std::size_t task, int /*thread*/) {
    context.throw_if_cancelled();
    FoldResult& result = results[task / folds][task % folds];
    result.member = {configs[task / folds].name, task % folds};
    fit_directly(result, configs[task / folds], dataset);
  });

  MlpRuns runs = plan_runs(dataset, configs, pool, context);
  const double seconds = train_runs(runs, dataset, executor, deadline, pool, context);
  for (MlpRun& run : runs) {
    FoldResult& result = results[run.configuration][run.fold];
    EarlyStopping& stopping = run.stopping;
    result.member.target_encoder = std::move(run.target_encoder);
    result.member.predictor = TrainedMlp(run.learner.network, std::move(stopping.best_weights));
    result.outputs = std::move(stopping.best_outputs);
    result.curve = {result.member.setting, 0, stopping.best, std::move(stopping.points)};
  }
  return {std::move(results), seconds};
}

}  // namespace tabmlp
