// The network of the presets plain and perceptron, which is exactly what the options say.

#include "ensemble/mlp_run.h"
#include "mlp/initialise.h"

namespace tabmlp {
namespace {

// As in scikit-learn, the perceptron's bias learns more slowly on text. It is updated at every
// mistake, and would otherwise outgrow the weights of terms, which are updated rarely.
constexpr double kTextBiasLearningRateFactor = 0.01;

void describe_plain(Learner& learner, const Options& options) {
  learner.network.hidden = *options.hidden;
  learner.network.activation = from_name<Activation>(options.activation.value_or("identity"));
  TrainConfig& config = learner.config;
  config.optimizer = from_name<Optimizer>(*options.optimizer);
  config.weight_decay = *options.weight_decay;
  config.beta1 = options.momentum ? *options.momentum : *options.beta1;
  config.beta2 = options.beta2.value_or(0);
  config.epsilon = options.epsilon.value_or(0);
  config.nesterov = options.nesterov.value_or(false);
  config.clip_norm = options.clip_norm.value_or(0);
  config.schedule = from_name<Schedule>(*options.schedule);
  config.schedule_power = options.schedule_power.value_or(0);
  config.dropout = options.dropout.value_or(0);
  config.batch_size =
      static_cast<int>(*options.batch_size > 0 ? *options.batch_size : learner.rows.size());
  config.factors.resize(Layout(learner.network).blocks.size());
}

void describe_perceptron(Learner& learner, const Dataset& dataset) {
  const Options& options = dataset.options;
  const double l1_ratio = options.penalty == "l1" ? 1 : options.l1_ratio.value_or(0);
  TrainConfig& config = learner.config;
  config.optimizer = Optimizer::rosenblatt;
  config.weight_decay = options.alpha.value_or(0) * (1 - l1_ratio);
  config.l1 = options.alpha.value_or(0) * l1_ratio;
  config.batch_size = 1;
  config.factors.resize(Layout(learner.network).blocks.size());
  config.factors[Layout::index(Part::bias)] = {
      dataset.encoded().encoder.texts.empty() ? 1 : kTextBiasLearningRateFactor, 0};
}

}  // namespace

void describe(MlpRun& run, const PlainMlpConfig& /*config*/, const Dataset& dataset) {
  const Options& options = dataset.options;
  Learner& learner = run.learner;
  const InputShape shape = dataset.encoded(run.fold).encoder.shape();
  learner.network.dense = shape.dense;
  learner.network.sparse = shape.sparse;
  TrainConfig& config = learner.config;
  if (config.objective.loss == Loss::perceptron) {
    describe_perceptron(learner, dataset);
  } else {
    describe_plain(learner, options);
  }
  config.learning_rate = *options.lr;
  config.shuffle = *options.shuffle;
  config.keep_outputs = !dataset.sample_ratio;  // Rows outside a sample have no labels here.
  // With no moments and no decay, a row that the batch does not touch would not change anyway.
  const bool adam = config.optimizer == Optimizer::adam || config.optimizer == Optimizer::adamw;
  config.sparse_updates = !adam && config.beta1 == 0 && config.weight_decay == 0;
  learner.state.total_steps = *options.epochs * learner.steps_per_epoch();

  run.config = {.monitor = from_name<Monitor>(*options.monitor),
                .maximise_metric = higher_is_better(dataset.metric),
                .every = options.eval_every.value_or(learner.steps_per_epoch()),
                .keep_best = *options.restore_best,
                .patience = options.patience.value_or(0),
                .min_delta = options.min_delta.value_or(0),
                .plateau_patience = options.plateau_patience.value_or(0),
                .plateau_factor = options.plateau_factor.value_or(1)};
  const bool unscaled = options.scaling == "none" || options.target_scaling == "none";
  run.remedy = unscaled ? "Lower --lr, or scale the features and the target" : "Lower --lr";
}

void initialise(MlpRun& run, const PlainMlpConfig& /*config*/, const Dataset& dataset) {
  const Options& options = dataset.options;
  initialise_plain(run.learner, from_name<Init>(options.init.value_or("normal")),
                   options.init_std.value_or(0));
}

}  // namespace tabmlp
