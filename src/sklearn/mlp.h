#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "mlp/gradient_evaluator.h"
#include "mlp/learner.h"
#include "tabmlp/context.h"

// The training behind the Python drop-in replacements for scikit-learn's MLPClassifier and
// MLPRegressor. It takes numeric arrays, with no schema or encoder, and follows scikit-learn's
// conventions for the loss, the penalty and stopping.
//
// The caller owns the parameters, as one flat array: for each layer in turn, its weights
// [input][output] and then its biases.
namespace tabmlp::drop_in {

struct Shape {
  std::vector<int> units;  // the widths of the input, each hidden layer and the output
  Activation activation = Activation::relu;
  Loss loss = Loss::mse;
};

// The data of one fit. `train` and `valid` index the rows of `inputs` and `targets`.
struct Examples {
  const Inputs* inputs = nullptr;  // They are either all dense or all sparse.
  Targets targets;  // Its weights are sample_weight, which need not have a mean of 1.
  Rows train, valid;
};

// The values of scikit-learn's `learning_rate` parameter.
enum class LearningRateRule { constant, invscaling, adaptive };
TABMLP_ENUM_NAMES(LearningRateRule, {constant, "constant"}, {invscaling, "invscaling"},
                  {adaptive, "adaptive"})

// The hyperparameters of one fit, for a network or for a perceptron.
struct Solver {
  Optimizer optimizer = Optimizer::adam;
  double learning_rate = 0;
  double bias_learning_rate = 1;  // Perceptron only: it multiplies `learning_rate` for the bias.
  LearningRateRule learning_rate_rule = LearningRateRule::constant;
  double power = 0;     // power_t, the exponent of invscaling
  double alpha = 0;     // the strength of the penalty
  double l1_ratio = 0;  // Perceptron only: the fraction of the penalty that is L1.
  double beta1 = 0;     // It is also the momentum of SGD.
  double beta2 = 0;
  double epsilon = 0;
  bool nesterov = false;
  double dropout = 0;
  int batch_size = 1;
  bool shuffle = true;
  std::uint64_t seed = 0;

  std::int64_t epochs = 1;
  bool early_stopping = false;  // Monitor the validation score instead of the training loss.
  double tolerance = 0;  // An epoch must improve on the best by this much to count as a gain.
  double patience = 0;   // Training has stalled after this many epochs in a row without a gain.
};

// The state of the optimiser and of the stopping rule, which one call of partial_fit leaves for the
// next.
struct Memory {
  // These are flat, like the parameters, and empty before the first call.
  std::vector<float> first_moments, second_moments;
  std::int64_t steps = 0;
  std::int64_t rows_seen = 0;
  double learning_rate_scale = 1;
  double least_error = std::numeric_limits<double>::max();
  std::int64_t epochs_without_gain = 0;

  // Records the epoch that ended at `point`, and returns whether the patience has run out.
  bool has_stalled(const CurvePoint& point, const Solver& solver);
};

void fields(Archive& archive, Memory& memory);

struct Fit {
  std::vector<float> parameters;
  Memory memory;
  std::vector<CurvePoint> curve;  // One point for each epoch, whose metric is accuracy or R2.
  bool converged = false;
};

// Trains with SGD or Adam, starting from `parameters` and `memory`.
Fit fit(const Shape& shape, std::span<const float> parameters, Examples examples,
        const Solver& solver, const Memory& memory, int threads, const Context& context);

// Returns the last layer's outputs [row][output], before any softmax, sigmoid or exponential.
std::vector<float> outputs(const Shape& shape, std::span<const float> parameters,
                           const Inputs& inputs, int threads, const Context& context);

// Computes the penalised loss and its gradient over all training rows, for an external optimiser
// such as SciPy's L-BFGS.
class FullBatch {
 public:
  struct Value {
    double objective;              // the value to minimise
    std::vector<double> gradient;  // the gradient of `objective`, flat like the parameters
    double reported;  // scikit-learn's loss_, which averages squared errors over the outputs
  };

  FullBatch(Shape shape, Examples examples, double alpha);
  FullBatch(const FullBatch&) = delete;

  Value evaluate(std::span<const float> parameters);

 private:
  Shape shape_;
  Examples examples_;
  Learner learner_;
  double loss_offset_;
  std::optional<GradientEvaluator> evaluator_;
};

}  // namespace tabmlp::drop_in
