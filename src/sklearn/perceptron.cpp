#include "sklearn/perceptron.h"

#include <hwy/cache_control.h>

#include <Eigen/Core>
#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.h"
#include "base/random.h"

namespace tabmlp::drop_in {
namespace {

// Below this, the weights' common scale is multiplied into them, before it can underflow.
constexpr double kLeastScale = 1e-9;

constexpr double kNearlyZero = 1e-9;
// Shuffled rows are fetched from memory this many steps ahead.
constexpr std::size_t kRowsAhead = 8;

// One linear unit, and the state of its penalties.
class Unit {
 public:
  Unit(std::vector<double> parameters, const PerceptronExamples& examples, const Solver& solver)
      : examples_(examples),
        solver_(solver),
        l1_(solver.alpha * solver.l1_ratio),
        l2_(solver.alpha * (1 - solver.l1_ratio)),
        bias_(parameters.back()),
        weights_(std::move(parameters)) {
    weights_.pop_back();
    l1_applied_.resize(weights_.size());
    for (const double weight : weights_) squares_ += weight * weight, l1_norm_ += std::abs(weight);
  }

  // Updates the unit on one row. Returns the row's loss plus the penalty, as they were before the
  // update.
  double step(std::uint32_t row) {
    const double sign = examples_.signs[row];
    const double margin = sign * output(row);
    const double objective = std::max(0.0, -margin) + (l2_ * squares_ / 2 + l1_ * l1_norm_);
    const double update = margin <= 0 ? solver_.learning_rate * sign * examples_.weights[row] : 0;
    if (l2_ > 0) shrink(std::max(0.0, 1 - solver_.learning_rate * l2_));
    if (update != 0) add(row, update);
    if (l1_ > 0) truncate(row);
    return objective;
  }

  [[nodiscard]] double validation_accuracy() const {
    double right = 0, total = 0;
    for (const std::uint32_t row : examples_.valid) {
      right += (output(row) > 0) == (examples_.signs[row] > 0) ? examples_.weights[row] : 0;
      total += examples_.weights[row];
    }
    return right / total;
  }

  [[nodiscard]] std::vector<double> parameters() const {
    std::vector<double> parameters = weights_;
    for (double& weight : parameters) weight *= scale_;
    parameters.push_back(bias_);
    return parameters;
  }

  // GCC drops a call of a function that only prefetches, unless it is inlined.
  HWY_INLINE void prefetch(std::size_t row) const {
    hwy::Prefetch(&examples_.signs[row]);
    hwy::Prefetch(&examples_.weights[row]);
    const std::size_t width = examples_.starts.empty() ? weights_.size() : 0;
    for (std::size_t j = 0; j < std::min<std::size_t>(width, 128); j += 8)
      hwy::Prefetch(&examples_.values[row * width + j]);
  }

 private:
  [[nodiscard]] Eigen::Map<const Eigen::VectorXd> dense_row(std::size_t row) const {
    return {&examples_.values[row * weights_.size()], std::ssize(weights_)};
  }

  template <class Visitor>
  void for_each_entry(std::size_t row, const Visitor& visit) const {
    const std::size_t width = weights_.size();
    if (examples_.starts.empty()) {
      for (std::size_t j = 0; j < width; ++j) visit(j, examples_.values[row * width + j]);
      return;
    }
    for (std::int64_t at = examples_.starts[row]; at < examples_.starts[row + 1]; ++at) {
      visit(static_cast<std::size_t>(examples_.indices[at]), examples_.values[at]);
    }
  }

  [[nodiscard]] double output(std::uint32_t row) const {
    if (examples_.starts.empty()) {
      // Sums in any order agree on the sign, unless the output is tiny beside its terms.
      const Eigen::Map<const Eigen::VectorXd> weights(weights_.data(), std::ssize(weights_));
      const auto terms = dense_row(row).cwiseProduct(weights);
      const double quick = terms.sum() * scale_ + bias_;
      if (std::abs(quick) > kNearlyZero * terms.cwiseAbs().sum() * scale_) return quick;
    }
    double sum = 0;
    for_each_entry(row, [&](std::size_t j, double x) { sum += weights_[j] * x; });
    return sum * scale_ + bias_;
  }

  // Applies L2 decay. All weights share one scale factor, so decaying them takes constant time, and
  // a step on a sparse row touches only that row's features.
  void shrink(double factor) {
    scale_ *= factor;
    squares_ *= factor * factor;
    l1_norm_ *= factor;
    if (scale_ >= kLeastScale) return;
    for (double& weight : weights_) weight *= scale_;
    scale_ = 1;
  }

  // Adds `update` times the row to the weights. scikit-learn recomputes the norms for the penalty
  // only here, and only over the row's features. This does the same, because exact norms would make
  // training stop at a different epoch than it does there.
  void add(std::uint32_t row, double update) {
    double squares = 0, l1_norm = 0;
    const double scaled = update / scale_;
    bias_ += update * solver_.bias_learning_rate;
    if (examples_.starts.empty()) {
      Eigen::Map<Eigen::VectorXd>(weights_.data(), std::ssize(weights_)) += dense_row(row) * scaled;
    } else {
      for_each_entry(row, [&](std::size_t j, double x) { weights_[j] += x * scaled; });
    }
    if (solver_.alpha == 0) return;
    for_each_entry(row, [&](std::size_t j, double /*x*/) {
      squares += weights_[j] * weights_[j];
      l1_norm += std::abs(weights_[j]);
    });
    squares_ = squares * scale_ * scale_;
    l1_norm_ = l1_norm * scale_;
  }

  // Applies the cumulative L1 penalty of Tsuruoka, Tsujii and Ananiadou (2009): each of the row's
  // weights moves towards zero by the penalty that it has not yet received, without crossing zero.
  void truncate(std::uint32_t row) {
    l1_due_ += solver_.learning_rate * l1_;
    for_each_entry(row, [&](std::size_t j, double /*x*/) {
      const double before = weights_[j];
      if (before > 0) weights_[j] = std::max(0.0, before - (l1_due_ + l1_applied_[j]) / scale_);
      if (before < 0) weights_[j] = std::min(0.0, before + (l1_due_ - l1_applied_[j]) / scale_);
      l1_applied_[j] += scale_ * (weights_[j] - before);
    });
  }

  const PerceptronExamples& examples_;
  const Solver& solver_;
  double l1_, l2_;
  double bias_;
  std::vector<double> weights_;  // The true weights are these times scale_.
  double scale_ = 1;
  double squares_ = 0, l1_norm_ = 0;  // the squared L2 norm and the L1 norm of the weights
  double l1_due_ = 0;  // the total L1 penalty that each weight could have received so far
  std::vector<double> l1_applied_;  // the signed change that it has made to each weight
};

}  // namespace

PerceptronFit fit_perceptron(std::vector<double> parameters, const PerceptronExamples& examples,
                             const Solver& solver, const Context& context) {
  Unit unit(std::move(parameters), examples, solver);
  Rows order = examples.train;
  Random random(solver.seed);
  Memory memory;
  PerceptronFit fit;
  while (fit.epochs < solver.epochs && !fit.converged) {
    context.throw_if_cancelled();
    if (solver.shuffle) random.shuffle(std::span(order));
    double sum = 0;
    for (std::size_t i = 0; i < order.size(); ++i) {
      if (i + kRowsAhead < order.size()) unit.prefetch(order[i + kRowsAhead]);
      sum += unit.step(order[i]);
    }
    CurvePoint point{.epoch = static_cast<double>(++fit.epochs),
                     .training_loss = sum / static_cast<double>(order.size())};
    fit.parameters = unit.parameters();
    if (!std::ranges::all_of(fit.parameters, [](double value) { return std::isfinite(value); })) {
      fail("training diverged by epoch {}; scale X", fit.epochs);
    }
    if (solver.early_stopping) point.validation_metric = unit.validation_accuracy();
    fit.converged = memory.has_stalled(point, solver);
    if (context.on_progress) {
      const double fraction = fit.converged ? 1 : point.epoch / static_cast<double>(solver.epochs);
      context.on_progress({fraction, "accuracy", static_cast<int>(fit.epochs), point});
    }
  }
  return fit;
}

}  // namespace tabmlp::drop_in
