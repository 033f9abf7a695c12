// The tuned presets: from a Setting and the table's size to networks and regimens.

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "ensemble/member_configs.h"
#include "ensemble/plan.h"
#include "mlp/initialise.h"

namespace tabmlp {
namespace {

constexpr int kEmbeddingBagWidth = kMaxLanes;
constexpr int kMostNumericUnits = 600;  // wide tables get narrower curves, down to one unit each
constexpr int kMostEvaluations = 16;
constexpr int kStatisticsFolds = 10;
// A cautious figure for one core, used only to fit a plan to a time limit.
constexpr double kFlopsPerSecond = 4e10;

// Levels that the member's rows hold twice or more get a row each; all others share one.
void add_categorical_embedding(Learner& learner, int column, int levels) {
  std::vector<int> counts(levels);
  for (const std::uint32_t row : learner.rows)
    ++counts[learner.features.shared->levels[row][column]];
  int& next_row = learner.network.table_rows;
  CategoricalEmbedding embedding{column, std::vector<std::int32_t>(levels, next_row++)};
  for (int level = 1; level < levels; ++level) {
    if (counts[level] > 1) embedding.table_rows[level] = next_row++;
  }
  learner.network.categorical_embeddings.push_back(std::move(embedding));
}

void describe_network(Learner& learner, const MemberConfig& setting, const InputShape& shape) {
  Network& network = learner.network;
  network.sparse = shape.sparse;
  network.embedding_bag_width =
      shape.sparse > 0 && !setting.hidden.empty() ? kEmbeddingBagWidth : 0;
  for (std::size_t column = 0; column < shape.level_columns.size(); ++column) {
    const auto [levels, numeric] = shape.level_columns[column];
    if (numeric ? setting.embed_exact_values : setting.embed_categories) {
      add_categorical_embedding(learner, static_cast<int>(column), levels);
    }
  }
  network.knots = shape.knots;
  network.numeric_width = std::clamp(kMostNumericUnits / std::max(1, network.numeric_embeddings()),
                                     1, setting.numeric_width);
  network.dense = shape.dense;
  network.input_scale = true;
  network.hidden = setting.hidden;
  network.activation = setting.activation;
  network.learned_mix = true;
}

// Near RealMLP's factors, where a rate's enters the decay twice. Its layers divide their outputs by
// the root of their inputs' number, which under Adam is the same as dividing their rate.
std::vector<BlockFactors> block_factors(const Network& network, const MemberConfig& setting) {
  std::vector<BlockFactors> factors;
  for (const Block& block : Layout(network).blocks) {
    const auto decayed = [](double learning_rate) {
      return BlockFactors{learning_rate, learning_rate * learning_rate};
    };
    switch (block.part) {
      case Part::sparse: factors.push_back({setting.text_rate, 1}); break;
      case Part::categorical: factors.push_back({0.25, 1}); break;
      case Part::numeric_linear: factors.push_back(decayed(0.1)); break;
      case Part::numeric_increments: factors.push_back(decayed(0.2)); break;
      case Part::scale: factors.push_back({6, 15}); break;
      case Part::weight: factors.push_back({1 / std::sqrt(std::max(1, block.rows)), 1}); break;
      case Part::bias: factors.push_back({0.4, 0}); break;
      case Part::mix: factors.push_back(decayed(0.1)); break;
    }
  }
  return factors;
}

void describe_training(Learner& learner, StoppingConfig& checks, const MemberConfig& setting,
                       const Dataset& dataset) {
  const Options& options = dataset.options;
  const auto rows = static_cast<double>(dataset.training.size()) * dataset.sample_ratio.value_or(1);
  const double usual_batch = rows < 2500 ? 64 : rows < 10000 ? 128 : rows < 80000 ? 256 : 512;
  const std::int64_t batch =
      options.batch_size.value_or(std::lround(usual_batch * setting.batch_share));
  TrainConfig& config = learner.config;
  config.optimizer = Optimizer::adamw;
  config.learning_rate = setting.learning_rate * *options.lr_scale;
  config.weight_decay = setting.weight_decay;
  config.beta1 = 0.9;
  config.beta2 = 0.95;
  config.epsilon = setting.epsilon;
  config.schedule = setting.schedule;
  config.dropout = setting.dropout;
  config.embedding_dropout = 0.1;
  config.sparse_updates = true;
  config.allow_bf16 = true;
  config.batch_size = static_cast<int>(batch > 0 ? batch : learner.rows.size());
  config.whole_batches = true;

  const double epochs = options.epochs ? static_cast<double>(*options.epochs)
                                       : setting.epochs * std::pow(rows / 10000, -0.35);
  learner.state.total_steps =
      std::llround(std::ceil(epochs * static_cast<double>(learner.steps_per_epoch())));
  // A check costs a twelfth of an epoch, and a short run has no time to overfit.
  checks = {.monitor = dataset.target.is_classes() ? Monitor::calibrated_loss : Monitor::loss,
            .spread = static_cast<int>(std::clamp<double>(epochs / 1.5, 1, kMostEvaluations)),
            .keep_best = true};
}

void add_statistics(Learner& learner, Candidate& candidate, const Dataset& dataset) {
  // Folds forward in time are not kept, and must not see later rows.
  const bool forward = candidate.split < dataset.forward_folds.size();
  TargetEncoderJob job{*learner.features.shared,
                       *learner.targets,
                       dataset.target.class_keys.size(),
                       learner.rows,
                       dataset.splits[candidate.split].valid,
                       forward ? learner.rows : dataset.training};
  Splitter splitter = dataset.splitter;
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
  fit_target_encoder(candidate.statistics, job, learner.features.target_encoded);
}

// The user's own shape and dropout apply to every member.
std::vector<MemberConfig> with_overrides(std::vector<MemberConfig> settings,
                                         const Options& options) {
  for (MemberConfig& setting : settings) {
    setting.hidden = options.hidden.value_or(setting.hidden);
    setting.dropout = options.dropout.value_or(setting.dropout);
    if (options.activation) setting.activation = from_name<Activation>(*options.activation);
  }
  return settings;
}

Plan describe_members(const Dataset& dataset, const std::vector<MemberConfig>& settings) {
  const std::size_t means = dataset.target.width() - (dataset.target.is_classes() ? 1 : 0);
  Plan plan;
  for (const MemberConfig& setting : settings) {
    plan.add_setting(setting.name, dataset);
    for (std::size_t index = plan.learners.size() - dataset.splits.size();
         index < plan.learners.size(); ++index) {
      Learner& learner = plan.learners[index];
      Candidate& candidate = plan.candidates[index];
      const InputShape shape = dataset.encoded(candidate.split).encoder.shape();
      describe_network(learner, setting, shape);
      describe_training(learner, candidate.checks, setting, dataset);
      if (!setting.target_statistics) continue;
      candidate.statistics = make_target_encoder(shape.level_columns.size(), means);
      learner.network.target_encoded = candidate.statistics.width();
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

Plan plan_tuned(const Dataset& dataset, std::optional<double> core_seconds, ThreadPool& pool,
                const Context& context) {
  const Options& options = dataset.options;
  const InputShape shape = dataset.encoder.shape();
  const std::size_t splits = dataset.splits.size();
  auto settings = with_overrides(choose_settings(*options.preset, shape), options);
  // A sample's statistics would hand its own rows their targets.
  if (dataset.sample_ratio) std::erase_if(settings, std::mem_fn(&MemberConfig::target_statistics));
  Plan plan = describe_members(dataset, settings);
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
    plan = describe_members(dataset, settings);
  }
  plan.check_size();

  pool.run(plan.learners.size(), [&](std::size_t index, int /*thread*/) {
    context.throw_if_cancelled();
    const MemberConfig& setting = settings[index / splits];
    Learner& learner = plan.learners[index];
    if (setting.target_statistics) add_statistics(learner, plan.candidates[index], dataset);
    learner.config.factors = block_factors(learner.network, setting);
    initialise_tuned(learner, setting.initial_frequency);
  });
  return plan;
}

}  // namespace tabmlp
