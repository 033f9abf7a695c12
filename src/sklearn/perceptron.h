#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sklearn/mlp.h"

// One unit of scikit-learn's Perceptron. That class stops on a sum over single rows, taken before
// their weights apply, and a margin near zero decides each update. Only a loop over rows in doubles
// can follow it, so the batched engine is not used.
namespace tabmlp::drop_in {

struct PerceptronExamples {
  std::span<const double> values;                 // [row][feature], or the entries of a CSR matrix
  std::span<const std::int64_t> starts, indices;  // of that matrix; empty for a dense one
  std::span<const double> signs;                  // each row's target, -1 or 1
  std::span<const double> weights;
  Rows train, valid;
};

struct PerceptronFit {
  std::vector<double> parameters;  // the weights, then the bias
  std::int64_t epochs = 0;
  bool converged = false;
};

// Uses the solver's rates, penalty, shuffling and stopping rule.
PerceptronFit fit_perceptron(std::vector<double> parameters, const PerceptronExamples& examples,
                             const Solver& solver, const Context& context);

}  // namespace tabmlp::drop_in
