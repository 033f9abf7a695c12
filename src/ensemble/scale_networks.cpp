#include "ensemble/scale_networks.h"

#include <algorithm>
#include <cmath>

#include "base/random.h"
#include "ensemble/distribution.h"
#include "ensemble/fit_members.h"
#include "mlp/loop.h"

namespace tabmlp {
namespace {

// They must cost under a tenth of the fit, so the fast preset has fewer and smaller ones.
struct Effort {
  std::uint32_t folds;
  TunedMlpConfig network;
};
const Effort kQuick = {
    2, {.hidden = {16}, .epochs = 3, .schedule = Schedule::ramp, .numeric_width = 2}};
const Effort kThorough = {4,
                          {.hidden = {48, 32},
                           .epochs = 7,
                           .schedule = Schedule::ramp,
                           .learning_rate = 0.07,
                           .numeric_width = 2}};

constexpr std::size_t kFewestRows = 400;
// The gamma loss has no least value for a size of zero, and is swayed by a huge one.
constexpr double kLeastSize = 0.02;
constexpr double kGreatestSize = 10;

// Deals the rows into folds at random, with each group in one fold. A fold holds places in `rows`.
std::vector<Rows> deal(RowSpan rows, const Splitter& splitter, std::uint32_t count) {
  std::vector<Rows> folds(count);
  for (std::uint32_t place = 0; place < rows.size(); ++place) {
    const std::uint32_t row = rows[place];
    const std::uint64_t key = row < splitter.groups.size() ? splitter.groups[row] : row;
    folds[Random(derive_seed(~splitter.seed, key)).below(count)].push_back(place);
  }
  return folds;
}

// Shapes a network as a member would be. Its schedule is its own, since the user's options for
// training, and the size of the whole table, are about the members.
void prepare(MlpRun& run, const TunedMlpConfig& config, const Dataset& dataset) {
  Learner& learner = run.learner;
  learner.network.outputs = dataset.encoded().target.outputs();
  describe(run, config, dataset);
  learner.network.target_encoded = 2 * learner.network.outputs;
  learner.config.objective = {Loss::gamma};
  learner.config.learning_rate = config.learning_rate;
  const auto rows = static_cast<double>(learner.rows.size());
  learner.config.batch_size = rows < 2500 ? 64 : 128;
  const double epochs = config.epochs * std::pow(rows / 10000, -0.35);
  learner.state.total_steps = std::llround(epochs * static_cast<double>(learner.steps_per_epoch()));
  run.config = {.evaluations = static_cast<int>(config.epochs / 2), .keep_best = true};
  run.callback = [](TrainingRun& /*run*/, CurvePoint& /*point*/) {};
  initialise(run, config, dataset);
}

// Returns 0 unless the networks gain more than they could by luck.
double choose_shrinkage(std::span<const double> logs, std::span<const double> sizes) {
  double best = 0;
  double least = scale_loss(0, logs, sizes) - 0.002 - 2 / static_cast<double>(sizes.size());
  for (const double shrinkage : {1.0, 0.7, 0.4}) {
    const double loss = scale_loss(shrinkage, logs, sizes);
    if (!(loss < least)) continue;
    least = loss;
    best = shrinkage;
  }
  return best;
}

}  // namespace

double scale_loss(double power, std::span<const double> logs, std::span<const double> sizes) {
  double ratios = 0;
  double sum = 0;
  double count = 0;
  for (std::size_t i = 0; i < sizes.size(); ++i) {
    if (std::isnan(sizes[i])) continue;
    ratios += sizes[i] * std::exp(-power * logs[i]);
    sum += power * logs[i];
    ++count;
  }
  return std::log(ratios / count) + sum / count;
}

ScaleNetworks fit_scale_networks(const ScaleJob& job, const Dataset& dataset, ThreadPool& pool,
                                 const Context& context) {
  ScaleNetworks result{.networks = {}, .factors = std::vector<double>(job.sizes.size(), 1)};
  const Effort& effort = dataset.preset.quick ? kQuick : kThorough;
  const std::vector<Rows> folds = deal(job.rows, dataset.plan.splitter, effort.folds);
  const auto is_small = [&](const Rows& fold) {
    return 2 * fold.size() * folds.size() < job.rows.size();
  };
  if (dataset.preset.hand_tuned || job.rows.size() < kFewestRows ||
      std::ranges::any_of(folds, is_small))
    return result;

  const Inputs& inputs = dataset.encoded().inputs;
  const std::size_t width = dataset.encoded().target.width();
  std::vector<double> sizes = job.sizes;
  for (double& size : sizes) size = std::clamp(size, kLeastSize, kGreatestSize);
  Targets targets{{inputs.rows, width}, {}};
  Features features{&inputs, {inputs.rows, 2 * width}};
  for (std::size_t i = 0; i < job.rows.size(); ++i) {
    std::copy_n(&sizes[i * width], width, targets.values[job.rows[i]]);
    std::copy_n(&job.inputs[2 * i * width], 2 * width, features.target_encoded[job.rows[i]]);
  }

  const Rows rows(job.rows.begin(), job.rows.end());
  std::vector<Rows> valid;
  for (const Rows& fold : folds) valid.push_back(take_rows(rows, fold));
  MlpRuns runs(folds.size());
  pool.run(runs.size(), [&](std::size_t fold, int /*thread*/) {
    MlpRun& run = runs[fold];
    // The last fold always has the model's own encoding.
    run.fold = run.split = dataset.plan.folds.size() - 1;
    run.valid = valid[fold];
    run.learner.seed = derive_seed(~dataset.plan.splitter.seed, fold);
    run.learner.features = features;
    run.learner.targets = &targets;
    for (std::size_t other = 0; other < runs.size(); ++other) {
      if (other == fold) continue;
      run.deciders.push_back(&runs[other]);
      std::ranges::copy(valid[other], std::back_inserter(run.learner.rows));
    }
    prepare(run, effort.network, dataset);
  });
  std::vector<TrainingRun*> all;
  for (MlpRun& run : runs) all.push_back(&run);
  run_training(all, *make_backend("cpu", learners_of(runs), pool), {"", job.deadline}, pool,
               {.cancel = context.cancel});

  Matrix<double> logs(rows.size(), width);
  for (std::size_t fold = 0; fold < folds.size(); ++fold) {
    for (std::size_t at = 0; at < folds[fold].size() * width; ++at) {
      logs[folds[fold][at / width]][at % width] = std::clamp<double>(
          runs[fold].stopping.best_outputs[at], -kLargestLogFactor, kLargestLogFactor);
    }
  }
  result.shrinkage = choose_shrinkage(logs.values, sizes);
  if (result.shrinkage == 0) return result;
  for (std::size_t i = 0; i < sizes.size(); ++i)
    result.factors[i] = std::exp(result.shrinkage * logs.values[i]);
  for (MlpRun& run : runs)
    result.networks.emplace_back(run.learner.network, std::move(run.stopping.best_weights));
  return result;
}

}  // namespace tabmlp
