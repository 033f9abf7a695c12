#include "sklearn/mlp.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numeric>

#include "base/fail.h"
#include "base/machine.h"
#include "base/random.h"
#include "metrics/labels.h"
#include "mlp/flatten.h"
#include "mlp/inference.h"
#include "mlp/loop.h"

namespace tabmlp::drop_in {
namespace {

// Each time training stalls, the adaptive rule divides the learning rate by kAdaptiveDivisor. Once
// the learning rate is down to kLeastLearningRate, a stall ends training instead.
constexpr double kAdaptiveDivisor = 5;
constexpr double kLeastLearningRate = 1e-6;
constexpr std::size_t kSurelySmall = 5'000'000;  // Parameters times rows in a batch.

Network network_for(const Shape& shape, const Inputs& inputs) {
  Network network;
  (inputs.dense.width > 0 ? network.dense : network.sparse) = shape.units.front();
  network.hidden.assign(shape.units.begin() + 1, shape.units.end() - 1);
  network.activation = shape.activation;
  network.outputs = shape.units.back();
  return network;
}

// Returns the mean of term(i, rows[i]) over `rows`, weighted by the rows' weights.
template <class Term>
double weighted_mean(const Targets& targets, const Rows& rows, const Term& term) {
  double sum = 0;
  double total = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const double weight = targets.weight_of(rows[i]);
    sum += weight * term(i, rows[i]);
    total += weight;
  }
  return sum / total;
}

// scikit-learn's gradient sums the loss over the outputs, halves squared errors and divides by the
// total sample weight. All of these are constant factors, so this folds them into the row weights
// of `examples`, and the training loop needs no losses of scikit-learn's own.
Learner make_learner(const Shape& shape, Examples& examples, double alpha) {
  if (examples.train.empty()) fail("there is no row to train on");
  std::vector<float>& weights = examples.targets.weights;
  double mean_weight = 1;
  if (!weights.empty()) {
    mean_weight = weighted_mean({}, examples.train, [&](auto, auto row) { return weights[row]; });
  }
  Learner learner;
  learner.network = network_for(shape, *examples.inputs);
  learner.features.shared = examples.inputs;
  learner.targets = &examples.targets;
  learner.rows = examples.train;
  TrainConfig& config = learner.config;
  config.objective.loss = shape.loss;
  config.decay_per_row = config.raw_epsilon = true;
  config.weight_decay = alpha / mean_weight;

  const double scale = (shape.loss == Loss::mse ? 0.5 : 1) / mean_weight /
                       config.objective.per_output(shape.units.back());
  if (scale != 1) weights.resize(examples.inputs->rows, 1);
  for (float& weight : weights) weight = static_cast<float>(weight * scale);
  return learner;
}

// scikit-learn reports half the Poisson deviance, which is 0 for a perfect fit. This returns the
// term that our Poisson loss lacks for that, which depends only on the targets.
double loss_offset(const Shape& shape, const Examples& examples) {
  if (shape.loss != Loss::poisson) return 0;
  const Matrix<float>& values = examples.targets.values;
  return weighted_mean(examples.targets, examples.train, [&](auto, auto row) {
    return std::transform_reduce(values[row], values[row] + values.width, 0.0, std::plus(),
                                 [](double y) { return y > 0 ? y * std::log(y) - y : 0; });
  });
}

// scikit-learn's gradient sums squared errors over the outputs, but the loss it reports is their
// mean.
double reported_loss(const Shape& shape, double loss, double offset) {
  return shape.loss == Loss::mse ? loss / shape.units.back() : loss + offset;
}

// Returns the L2 penalty on the weights, without the biases. The caller divides it by the number of
// rows in a batch, as scikit-learn does.
double penalty_of(const Learner& learner) {
  double squares = 0;
  for_each_row(learner.network, [&](std::size_t at, int length, bool weights) {
    const float* row = &learner.state.weights[at];
    if (weights) squares += std::transform_reduce(row, row + length, row, 0.0);
  });
  return learner.config.weight_decay * squares / 2;
}

// Returns what scikit-learn's score() would for the validation outputs [row][output]: the fraction
// of rows whose labels are all right, or the mean R2 over the outputs.
double validation_score(const Shape& shape, const Examples& examples, const float* outputs) {
  const std::size_t width = shape.units.back();
  const Matrix<float>& actual = examples.targets.values;
  const auto mean = [&](const auto& term) {
    return weighted_mean(examples.targets, examples.valid, [&](std::size_t i, std::uint32_t row) {
      return term(outputs + i * width, actual[row]);
    });
  };
  if (shape.loss == Loss::cross_entropy) {
    return mean([&](auto z, auto y) { return std::max_element(z, z + width) - z == *y; });
  }
  if (traits_of(shape.loss).one_vs_rest) {
    const auto agree = [](float z, float y) { return (z > 0) == (y > 0); };
    return mean([&](auto z, auto y) { return std::equal(z, z + width, y, agree); });
  }
  const TargetTransform target{
      {.objective = {shape.loss}}, {}, {}, std::vector<TargetScale>(width)};
  const std::vector<float> values = take_rows(actual.values, examples.valid, width);
  const std::vector<float> weights = take_rows(examples.targets.weights, examples.valid);
  const std::vector<double> predicted = target.predictions({outputs, values.size()});
  Labels labels{{0, width}, {weights.begin(), weights.end()}};
  labels.actual.values.assign(values.begin(), values.end());
  const double r2 = labels.score(Metric::r2, target, predicted);
  return std::isnan(r2) ? 0 : r2;
}

// The training loop calls this after each epoch. As scikit-learn does, it records the loss and the
// validation score, updates the learning rate, and decides whether to stop.
struct EpochEnd {
  const Shape& shape;
  const Examples& examples;
  const Solver& solver;
  Fit& fit;
  double offset;           // from loss_offset()
  double earlier_penalty;  // the penalty at the start of the epoch

  void operator()(TrainingRun& run, CurvePoint& point) {
    Learner& learner = run.learner;
    EarlyStopping& stopping = run.stopping;
    point.training_loss = reported_loss(shape, point.training_loss, offset) + mean_penalty(learner);
    if (!std::isfinite(point.training_loss)) run.fail_diverged(point.epoch);
    if (!examples.valid.empty()) {
      point.validation_metric = validation_score(shape, examples, stopping.outputs.data());
    }

    Memory& memory = fit.memory;
    memory.rows_seen += std::ssize(learner.rows);
    if (solver.learning_rate_rule == LearningRateRule::invscaling) {
      set_learning_rate_scale(learner.state, std::pow(memory.rows_seen + 1, -solver.power));
    }
    if (!memory.has_stalled(point, solver)) return;
    if (solver.learning_rate_rule == LearningRateRule::adaptive &&
        solver.learning_rate * memory.learning_rate_scale > kLeastLearningRate) {
      set_learning_rate_scale(learner.state, memory.learning_rate_scale / kAdaptiveDivisor);
      memory.epochs_without_gain = 0;
    } else {
      stopping.finished = fit.converged = true;
    }
  }

  // Returns the penalty's part of the epoch's mean loss. scikit-learn computes the penalty at every
  // step, which costs a pass over all weights. This interpolates linearly between the start and the
  // end of the epoch instead, which is exact when the epoch is a single batch.
  double mean_penalty(const Learner& learner) {
    const auto steps = static_cast<double>(learner.steps_per_epoch());
    const double before = std::exchange(earlier_penalty, penalty_of(learner));
    return (steps * before + (earlier_penalty - before) * (steps - 1) / 2) /
           static_cast<double>(learner.rows.size());
  }

  // scikit-learn's velocity accumulates gradients that are already multiplied by the learning rate,
  // whereas ours is multiplied by the current learning rate when it is applied. Rescaling the
  // velocity at each change makes the two agree.
  void set_learning_rate_scale(LearnerState& state, double scale) const {
    const auto ratio = static_cast<float>(state.learning_rate_scale / scale);
    for (float& velocity : state.first_moments) velocity *= ratio;
    state.learning_rate_scale = fit.memory.learning_rate_scale = scale;
  }
};

void apply_solver(Learner& learner, const Solver& solver, const Memory& memory) {
  TrainConfig& config = learner.config;
  config.optimizer = solver.optimizer;
  config.learning_rate = solver.learning_rate;
  config.beta1 = solver.beta1;
  config.beta2 = solver.beta2;
  config.epsilon = solver.epsilon;
  config.nesterov = solver.nesterov;
  config.dropout = solver.dropout;
  config.batch_size = solver.batch_size;
  config.shuffle = solver.shuffle;
  config.earlier_steps = memory.steps;
  // Biases are not penalised.
  for (const Block& block : Layout(learner.network).blocks) {
    config.factors.push_back(block.part == Part::bias ? BlockFactors{1, 0} : BlockFactors{});
  }
  learner.seed = derive_seed(solver.seed, memory.rows_seen);
  learner.state.first_moments = unflatten(learner.network, memory.first_moments);
  learner.state.second_moments = unflatten(learner.network, memory.second_moments);
  learner.state.learning_rate_scale = memory.learning_rate_scale;
  learner.state.total_steps = solver.epochs * learner.steps_per_epoch();
}

}  // namespace

bool Memory::has_stalled(const CurvePoint& point, const Solver& solver) {
  const double error = solver.early_stopping ? -point.validation_metric : point.training_loss;
  epochs_without_gain = error <= least_error - solver.tolerance ? 0 : epochs_without_gain + 1;
  least_error = std::min(least_error, error);
  return static_cast<double>(epochs_without_gain) >= solver.patience;
}

void fields(Archive& archive, Memory& memory) {
  archive("first_moments", memory.first_moments);
  archive("second_moments", memory.second_moments);
  archive("steps", memory.steps);
  archive("rows_seen", memory.rows_seen);
  archive("rate_scale", memory.learning_rate_scale);
  archive("least_error", memory.least_error);
  archive("epochs_without_gain", memory.epochs_without_gain);
}

Fit fit(const Shape& shape, std::span<const float> parameters, Examples examples,
        const Solver& solver, const Memory& memory, int threads, const Context& context) {
  TrainingRun run;
  Learner& learner = run.learner = make_learner(shape, examples, solver.alpha);
  learner.state.weights = unflatten(learner.network, parameters);
  apply_solver(learner, solver, memory);
  // Asking the system how much memory is left takes longer than a small call of partial_fit.
  if (parameters.size() * learner.batch_rows() > kSurelySmall)
    check_size(std::array{&learner}, available_bytes());

  Fit result{.parameters = {}, .memory = memory, .curve = {}};
  run.valid = examples.valid;
  run.config = {.monitor = Monitor::metric,
                .maximise_metric = true,
                .every = learner.steps_per_epoch(),
                .keep_best = solver.early_stopping};
  run.callback =
      EpochEnd{shape, examples, solver, result, loss_offset(shape, examples), penalty_of(learner)};
  run.remedy = "Lower the learning rate, or scale X and y";
  ThreadPool pool(threads);
  run_training(std::array{&run}, *make_backend("cpu", {&learner}, pool), {"score"}, pool, context);
  EarlyStopping& stopping = run.stopping;

  result.parameters = flatten(learner.network, stopping.best_weights);
  result.curve = std::move(stopping.points);
  result.memory.first_moments = flatten(learner.network, learner.state.first_moments);
  result.memory.second_moments = flatten(learner.network, learner.state.second_moments);
  result.memory.steps += learner.state.step;
  return result;
}

std::vector<float> outputs(const Shape& shape, std::span<const float> parameters,
                           const Inputs& inputs, int threads, const Context& context) {
  const Network network = network_for(shape, inputs);
  ThreadPool pool(threads);
  return TrainedMlp(network, unflatten(network, parameters))
      .predict({&inputs}, all_rows(inputs.rows), pool, context)
      .values;
}

FullBatch::FullBatch(Shape shape, Examples examples, double alpha)
    : shape_(std::move(shape)),
      examples_(std::move(examples)),
      learner_(make_learner(shape_, examples_, alpha)),
      loss_offset_(loss_offset(shape_, examples_)) {
  learner_.config.batch_size = static_cast<int>(learner_.rows.size());
  learner_.state.weights = unflatten(learner_.network, {});
  evaluator_.emplace(learner_);
}

FullBatch::Value FullBatch::evaluate(std::span<const float> parameters) {
  const Network& network = learner_.network;
  Buffer& weights = learner_.state.weights;
  // The evaluator holds pointers into this buffer, so it must be overwritten in place.
  std::ranges::copy(unflatten(network, parameters), weights.begin());
  const double loss = evaluator_->compute_gradient();

  const auto rows = static_cast<double>(learner_.rows.size());
  const double penalty = penalty_of(learner_) / rows;
  Value value{loss + loss_offset_ + penalty, flatten<double>(network, evaluator_->gradient()),
              reported_loss(shape_, loss, loss_offset_) + penalty};
  double* gradient = value.gradient.data();
  for_each_row(network, [&](std::size_t at, int length, bool penalised) {
    const double weight_decay = penalised ? learner_.config.weight_decay / rows : 0;
    for (int j = 0; j < length; ++j) *gradient++ += weight_decay * weights[at + j];
  });
  return value;
}

}  // namespace tabmlp::drop_in
