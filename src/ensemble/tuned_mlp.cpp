// The networks of the tuned presets: how a configuration and the size of a table give a network's
// shape and its schedule.

#include "ensemble/tuned_mlp.h"

#include <algorithm>
#include <cmath>

#include "ensemble/mlp_run.h"
#include "mlp/initialise.h"

namespace tabmlp {
namespace {

constexpr int kEmbeddingBagWidth = kMaxLanes;
// A wide table gets narrower numeric embeddings, down to one unit each, to stay near this total.
constexpr int kMostNumericUnits = 600;
// The cycles of the learning rate end after 1, 3, 7 and 15 fifteenths of the steps.
constexpr int kMostEvaluations = 15;
constexpr int kTargetEncodingFolds = 10;
// It takes more units to tell so many classes apart, so their layers are a third wider.
constexpr std::size_t kManyClasses = 12;

// Each level that occurs at least twice in the learner's rows gets its own row of the embedding
// table. Rarer and unknown levels share one.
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

// These are close to RealMLP's factors. It multiplies weight decay by the square of a block's
// learning rate factor. It also divides each layer's outputs by the square root of its number of
// inputs, which under Adam has the same effect as dividing the layer's learning rate by that.
std::vector<BlockFactors> block_factors(const Network& network, const TunedMlpConfig& tuned) {
  std::vector<BlockFactors> factors;
  for (const Block& block : Layout(network).blocks) {
    const auto decayed = [](double learning_rate) {
      return BlockFactors{learning_rate, learning_rate * learning_rate};
    };
    switch (block.part) {
      case Part::sparse: factors.push_back({tuned.text_learning_rate, 1}); break;
      case Part::categorical: factors.push_back({0.25, 1}); break;
      case Part::numeric_linear: factors.push_back(decayed(0.1)); break;
      case Part::numeric_increments: factors.push_back(decayed(0.25)); break;
      case Part::scale: factors.push_back({6, 15}); break;
      case Part::weight: factors.push_back({1 / std::sqrt(std::max(1, block.rows)), 1}); break;
      case Part::bias: factors.push_back({0.4, 0}); break;
      case Part::mix: factors.push_back(decayed(0.1)); break;
    }
  }
  return factors;
}

void describe_training(Learner& learner, StoppingConfig& stopping, const TunedMlpConfig& tuned,
                       const Dataset& dataset) {
  const Options& options = dataset.options;
  const auto rows = dataset.training_rows();
  const double usual_batch = rows < 2500 ? 64 : rows < 10000 ? 128 : rows < 80000 ? 256 : 512;
  const std::int64_t batch =
      options.batch_size.value_or(std::lround(usual_batch * tuned.batch_factor));
  const Objective objective = learner.config.objective;
  learner.config = train_config(tuned, static_cast<int>(batch > 0 ? batch : learner.rows.size()));
  learner.config.objective = objective;
  learner.config.learning_rate *= *options.lr_scale;

  const double epochs = options.epochs ? static_cast<double>(*options.epochs)
                                       : tuned.epochs * std::pow(rows / 10000, -0.35);
  learner.state.total_steps =
      std::llround(std::ceil(epochs * static_cast<double>(learner.steps_per_epoch())));
  // An evaluation costs about a twelfth of an epoch, so there is at most one in 1.5 epochs.
  stopping = {
      .monitor = dataset.preset.calibrate ? Monitor::calibrated_loss : Monitor::loss,
      .evaluations = static_cast<int>(std::clamp<double>(epochs / 1.5, 1, kMostEvaluations)),
      .keep_best = true,
      .drop_ratio = tuned.drop_ratio};
}

void fit_target_encodings(MlpRun& run, const Dataset& dataset) {
  Learner& learner = run.learner;
  const Split& split = dataset.plan.split(run.split);
  TargetEncoderJob job{*learner.features.shared,
                       *learner.targets,
                       dataset.encoded().target.class_keys.size(),
                       split.train,
                       split.valid,
                       dataset.plan.folds[run.fold].forward ? split.train : dataset.plan.training};
  Splitter splitter = dataset.plan.splitter;
  splitter.seed = learner.seed;
  // If every inner fold had the same class frequencies, a row's encoding would betray its class.
  splitter.strata.clear();
  try {
    job.inner_splits = splitter.folds(split.train, kTargetEncodingFolds);
  } catch (const Error&) {
    // Rows that are all of one group or one time cannot be split, so all get the same encoding.
  }
  fit_target_encoder(run.target_encoder, job, learner.features.target_encoded);
}

}  // namespace

void shape_network(Learner& learner, const TunedMlpConfig& tuned, const InputShape& shape,
                   const InputChoice& choice) {
  Network& network = learner.network;
  network.sparse = choice.sparse || tuned.always_reads_text ? shape.sparse : 0;
  network.embedding_bag_width =
      network.sparse > 0 && !tuned.hidden.empty() ? kEmbeddingBagWidth : 0;
  for (const int column : choice.levels) {
    const auto [source, levels, numeric] = shape.level_columns[column];
    if (numeric ? tuned.embed_exact_values : tuned.embed_categories) {
      add_categorical_embedding(learner, column, levels);
    }
  }
  network.knots = shape.knots_of(choice.dense);
  network.numeric_width = std::clamp(kMostNumericUnits / std::max(1, network.numeric_embeddings()),
                                     1, tuned.numeric_width);
  network.dense = static_cast<int>(choice.dense.size());
  if (network.dense < shape.dense) network.dense_columns = choice.dense;
  network.input_scale = true;
  network.hidden = tuned.hidden;
  network.activation = tuned.activation;
  network.learned_mix = true;
}

TrainConfig train_config(const TunedMlpConfig& tuned, int batch_size) {
  TrainConfig config;
  config.optimizer = Optimizer::adamw;
  config.learning_rate = tuned.learning_rate;
  config.weight_decay = tuned.weight_decay;
  config.beta1 = 0.9;
  config.beta2 = 0.95;
  config.epsilon = tuned.epsilon;
  config.schedule = tuned.schedule;
  config.dropout = tuned.dropout;
  config.embedding_dropout = 0.1;
  config.sparse_updates = true;
  config.allow_bf16 = true;
  config.batch_size = batch_size;
  config.drop_last = true;
  return config;
}

void initialise_network(Learner& learner, const TunedMlpConfig& tuned) {
  learner.config.factors = block_factors(learner.network, tuned);
  initialise_tuned(learner, tuned.initial_frequency);
}

void describe(MlpRun& run, const TunedMlpConfig& config, const Dataset& dataset) {
  const Encoded& encoded = dataset.encoded(run.fold);
  const InputShape shape = encoded.encoder.shape();
  const InputChoice choice = choose_inputs(encoded.encoder, dataset.selections[run.split],
                                           config.screening, config.generated);
  shape_network(run.learner, config, shape, choice);
  if (encoded.target.class_keys.size() >= kManyClasses && !dataset.options.hidden) {
    for (int& units : run.learner.network.hidden) units = round_up(units * 4 / 3, kMaxLanes);
  }
  describe_training(run.learner, run.config, config, dataset);
  run.remedy = "Lower --lr-scale";
  if (!config.target_encoding) return;
  const std::size_t means = encoded.target.width() - (encoded.target.is_classes() ? 1 : 0);
  run.target_encoder = make_target_encoder(choice.levels, means);
  run.learner.network.target_encoded = run.target_encoder.width();
}

void initialise(MlpRun& run, const TunedMlpConfig& config, const Dataset& dataset) {
  if (config.target_encoding) fit_target_encodings(run, dataset);
  initialise_network(run.learner, config);
}

}  // namespace tabmlp
