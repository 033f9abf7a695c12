#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sklearn/mlp.h"

// The training behind the drop-in replacement for scikit-learn's Perceptron, for one binary
// problem.
//
// It does not use the batched float32 training loop, which could not reproduce scikit-learn's
// results. There, each update depends on the sign of a margin that may be nearly zero, and stopping
// depends on the unweighted losses of single rows. So this loops over the rows in doubles.
namespace tabmlp::drop_in {

struct PerceptronExamples {
  // A dense matrix is `values` [row][feature], with `starts` and `indices` empty. For a CSR matrix,
  // the three are SciPy's data, indptr and indices.
  std::span<const double> values;
  std::span<const std::int64_t> starts, indices;
  std::span<const double> signs;    // each row's target, -1 or 1
  std::span<const double> weights;  // one for each row
  Rows train, valid;
};

struct PerceptronFit {
  std::vector<double> parameters;  // the weights, then the bias
  std::int64_t epochs = 0;
  bool converged = false;
};

// Trains from `parameters`, which are the weights and then the bias. Of the solver, it uses the
// learning rates, the penalty, the shuffling and the stopping rule.
PerceptronFit fit_perceptron(std::vector<double> parameters, const PerceptronExamples& examples,
                             const Solver& solver, const Context& context);

}  // namespace tabmlp::drop_in
