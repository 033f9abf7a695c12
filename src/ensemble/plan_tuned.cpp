// The tuned presets: from a Setting and the table's size to networks and regimens.

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "ensemble/member_configs.h"
#include "ensemble/plan.h"
#include "mlp/initialise.h"

namespace tabmlp {
namespace {

constexpr int kBagWidth = kMaxLanes;
constexpr int kMostCurveUnits = 600;  // wide tables get narrower curves, down to one unit each
constexpr int kMostChecks = 16;
constexpr int kStatisticsFolds = 10;
// A cautious figure for one core, used only to fit a plan to a time limit.
constexpr double kFlopsPerSecond = 4e10;

// Levels that the member's rows hold twice or more get a row each; all others share one.
void add_lookup(Learner& learner, int column, int levels) {
  std::vector<int> counts(levels);
  for (const std::uint32_t row : learner.rows)
    ++counts[learner.features.shared->levels[row][column]];
  int& next_row = learner.network.table_rows;
  Lookup lookup{column, std::vector<std::int32_t>(levels, next_row++)};
  for (int level = 1; level < levels; ++level) {
    if (counts[level] > 1) lookup.table_rows[level] = next_row++;
  }
  learner.network.lookups.push_back(std::move(lookup));
}

void describe_network(Learner& learner, const Setting& setting, const InputShape& shape) {
  Network& network = learner.network;
  network.sparse = shape.sparse;
  network.bag_width = shape.sparse > 0 && !setting.hidden.empty() ? kBagWidth : 0;
  for (std::size_t column = 0; column < shape.level_columns.size(); ++column) {
    const auto [levels, numeric] = shape.level_columns[column];
    if (numeric ? setting.embed_exact_values : setting.embed_categories) {
      add_lookup(learner, static_cast<int>(column), levels);
    }
  }
  network.knots = shape.knots;
  network.curve_width =
      std::clamp(kMostCurveUnits / std::max(1, network.curves()), 1, setting.curve_width);
  network.dense = shape.dense;
  network.input_scale = true;
  network.hidden = setting.hidden;
  network.activation = setting.activation;
  network.learned_mix = true;
}

// Near RealMLP's factors, where a rate's enters the decay twice. Its layers divide their outputs by
// the root of their inputs' number, which under Adam is the same as dividing their rate.
std::vector<BlockFactors> block_factors(const Network& network, const Setting& setting) {
  std::vector<BlockFactors> factors;
  for (const Block& block : Layout(network).blocks) {
    const auto decayed = [](double rate) { return BlockFactors{rate, rate * rate}; };
    switch (block.part) {
      case Part::sparse: factors.push_back({setting.text_rate, 1}); break;
      case Part::table: factors.push_back({0.25, 1}); break;
      case Part::lines: factors.push_back(decayed(0.1)); break;
      case Part::increments: factors.push_back(decayed(0.2)); break;
      case Part::scale: factors.push_back({6, 15}); break;
      case Part::weight: factors.push_back({1 / std::sqrt(std::max(1, block.rows)), 1}); break;
      case Part::bias: factors.push_back({0.4, 0}); break;
      case Part::mix: factors.push_back(decayed(0.1)); break;
    }
  }
  return factors;
}

void describe_training(Learner& learner, CheckPolicy& checks, const Setting& setting,
                       const Problem& problem) {
  const Options& options = problem.options;
  const auto rows = static_cast<double>(problem.training.size()) * problem.stands_for.value_or(1);
  const double usual_batch = rows < 2500 ? 64 : rows < 10000 ? 128 : rows < 80000 ? 256 : 512;
  const std::int64_t batch =
      options.batch_size.value_or(std::lround(usual_batch * setting.batch_share));
  Regimen& regimen = learner.regimen;
  regimen.optimizer = Optimizer::adamw;
  regimen.rate = setting.rate * *options.lr_scale;
  regimen.decay = setting.decay;
  regimen.beta1 = 0.9;
  regimen.beta2 = 0.95;
  regimen.epsilon = setting.epsilon;
  regimen.schedule = setting.schedule;
  regimen.dropout = setting.dropout;
  regimen.lookup_dropout = 0.1;
  regimen.lazy = true;
  regimen.rough = true;
  regimen.batch_size = static_cast<int>(batch > 0 ? batch : learner.rows.size());
  regimen.whole_batches = true;

  const double epochs = options.epochs ? static_cast<double>(*options.epochs)
                                       : setting.epochs * std::pow(rows / 10000, -0.35);
  learner.state.total_steps =
      std::llround(std::ceil(epochs * static_cast<double>(learner.steps_per_epoch())));
  // A check costs a twelfth of an epoch, and a short run has no time to overfit.
  checks = {.monitor = problem.target.is_classes() ? Monitor::calibrated_loss : Monitor::loss,
            .spread = static_cast<int>(std::clamp<double>(epochs / 1.5, 1, kMostChecks)),
            .keep_best = true};
}

void add_statistics(Learner& learner, Candidate& candidate, const Problem& problem) {
  // Folds forward in time are not kept, and must not see later rows.
  const bool forward = candidate.split < problem.forward_folds.size();
  StatisticsJob job{*learner.features.shared,
                    *learner.targets,
                    problem.target.class_keys.size(),
                    learner.rows,
                    problem.splits[candidate.split].valid,
                    forward ? learner.rows : problem.training};
  Splitter splitter = problem.splitter;
  splitter.seed = learner.seed;
  // Folds with the same class shares would make a row's statistics mirror its own class.
  splitter.strata.clear();
  std::vector<Split> inner;
  try {
    inner = splitter.folds(learner.rows, kStatisticsFolds);
  } catch (const Error&) {
    // Rows of one group or one moment have no others to describe them, and keep neutral inputs.
  }
  for (const Split& split : inner) {
    job.sources.emplace_back(split.train);
    job.described.emplace_back(split.valid);
  }
  fit_target_statistics(candidate.statistics, job, learner.features.own);
}

// The user's own shape and dropout apply to every member.
std::vector<Setting> with_overrides(std::vector<Setting> settings, const Options& options) {
  for (Setting& setting : settings) {
    setting.hidden = options.hidden.value_or(setting.hidden);
    setting.dropout = options.dropout.value_or(setting.dropout);
    if (options.activation) setting.activation = from_name<Activation>(*options.activation);
  }
  return settings;
}

Plan describe_members(const Problem& problem, const std::vector<Setting>& settings) {
  const std::size_t means = problem.target.width() - (problem.target.is_classes() ? 1 : 0);
  Plan plan;
  for (const Setting& setting : settings) {
    plan.add_setting(setting.name, problem);
    for (std::size_t index = plan.learners.size() - problem.splits.size();
         index < plan.learners.size(); ++index) {
      Learner& learner = plan.learners[index];
      Candidate& candidate = plan.candidates[index];
      const InputShape shape = problem.encoded(candidate.split).encoder.shape();
      describe_network(learner, setting, shape);
      describe_training(learner, candidate.checks, setting, problem);
      if (!setting.target_statistics) continue;
      candidate.statistics = plan_target_statistics(shape.level_columns.size(), means);
      learner.network.own = candidate.statistics.width();
    }
  }
  return plan;
}

// How many of the first settings can have half their schedule, or ten epochs, within `flops`.
std::size_t affordable_settings(const Plan& plan, std::size_t splits, double flops) {
  for (std::size_t index = 0; index < plan.learners.size(); ++index) {
    const Learner& learner = plan.learners[index];
    const std::int64_t steps =
        std::min(learner.state.total_steps / 2, 10 * learner.steps_per_epoch());
    flops -= learner.flops_per_row() * static_cast<double>(learner.batch_rows() * steps);
    if (flops < 0) return index / splits;
  }
  return plan.learners.size() / splits;
}

}  // namespace

Plan plan_tuned(const Problem& problem, std::optional<double> core_seconds, Team& team,
                const Context& context) {
  const Options& options = problem.options;
  const InputShape shape = problem.encoder.shape();
  const std::size_t splits = problem.splits.size();
  auto settings = with_overrides(choose_settings(*options.preset, shape), options);
  // A sample's statistics would hand its own rows their targets.
  if (problem.stands_for) std::erase_if(settings, std::mem_fn(&Setting::target_statistics));
  Plan plan = describe_members(problem, settings);
  const std::size_t affordable =
      core_seconds ? affordable_settings(plan, splits, *core_seconds * kFlopsPerSecond)
                   : settings.size();
  if (affordable < settings.size() && options.preset != "fast") {
    context.notice(affordable == 0
                       ? "the time limit leaves room only for the fast preset's networks"
                       : fmt::format("the time limit leaves room for {} of the {} settings",
                                     affordable, settings.size()));
    settings.resize(affordable);
    if (affordable == 0) settings = with_overrides(choose_settings("fast", shape), options);
    plan = describe_members(problem, settings);
  }
  plan.check_size();

  team.run(plan.learners.size(), [&](std::size_t index, int /*thread*/) {
    context.throw_if_cancelled();
    const Setting& setting = settings[index / splits];
    Learner& learner = plan.learners[index];
    if (setting.target_statistics) add_statistics(learner, plan.candidates[index], problem);
    learner.regimen.factors = block_factors(learner.network, setting);
    initialise_tuned(learner, setting.wiggle);
  });
  return plan;
}

}  // namespace tabmlp
