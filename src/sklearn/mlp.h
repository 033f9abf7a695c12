#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <span>
#include <vector>

#include "mlp/gradient_evaluator.h"
#include "mlp/learner.h"
#include "tabmlp/context.h"

// Networks over arrays that are already numbers, under the conventions of scikit-learn's
// MLPClassifier and MLPRegressor. The caller keeps the parameters, packed layer after
// layer as weights [input][output] and then biases.
namespace tabmlp::drop_in {

struct Shape {
  std::vector<int> units;  // of the inputs, each hidden layer and the outputs
  Activation activation = Activation::relu;
  Loss loss = Loss::mse;
};

struct Examples {
  const Inputs* inputs = nullptr;  // dense or sparse
  Targets targets;                 // with weights on the caller's scale
  Rows train, valid;
};

enum class LearningRateRule { constant, invscaling, adaptive };
TABMLP_ENUM_NAMES(LearningRateRule, {constant, "constant"}, {invscaling, "invscaling"},
                  {adaptive, "adaptive"})

struct Solver {
  Optimizer optimizer = Optimizer::adam;
  double learning_rate = 0;
  double bias_learning_rate = 1;  // the perceptron's, as a factor of `learning_rate`
  LearningRateRule learning_rate_rule = LearningRateRule::constant;
  double power = 0;
  double alpha = 0;
  double l1_ratio = 0;  // the perceptron's
  double beta1 = 0;     // or the momentum
  double beta2 = 0;
  double epsilon = 0;
  bool nesterov = false;
  double dropout = 0;
  int batch_size = 1;
  bool shuffle = true;
  std::uint64_t seed = 0;

  std::int64_t epochs = 1;
  bool early_stopping = false;  // watch the validation score, not the training loss
  double tolerance = 0;
  double patience = 0;  // this many epochs without a gain are a stall
};

// What one call of partial_fit leaves for the next.
struct Memory {
  std::vector<float> first_moments, second_moments;  // packed; empty at the start
  std::int64_t steps = 0;
  std::int64_t rows_seen = 0;
  double learning_rate_scale = 1;
  double least_error = std::numeric_limits<double>::max();
  std::int64_t epochs_without_gain = 0;

  // Counts an epoch that ended at `point`, and says whether the patience has run out.
  bool has_stalled(const CurvePoint& point, const Solver& solver);
};

void fields(Archive& archive, Memory& memory);

struct Fit {
  std::vector<float> parameters;
  Memory memory;
  std::vector<CurvePoint> curve;  // the validation metric is accuracy or R2
  bool converged = false;
};

Fit fit(const Shape& shape, std::span<const float> parameters, Examples examples,
        const Solver& solver, const Memory& memory, int threads, const Context& context);

// The last layer's [row][output], before any link.
std::vector<float> outputs(const Shape& shape, std::span<const float> parameters,
                           const Inputs& inputs, int threads, const Context& context);

// The penalised loss over all training rows, for an outside optimiser.
class FullBatch {
 public:
  struct Value {
    double objective;              // whose gradient this is
    std::vector<double> gradient;  // packed
    double reported;               // as scikit-learn gives it, which averages squared errors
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
