#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>

#include "base/named.h"
#include "schema/schema.h"
#include "tabmlp/options.h"

// What training minimises, and all that follows from that choice. The formulas that training
// differentiates are in losses-inl.h. No switch over Loss has a default case, so the compiler
// points at each place that a new loss must fill in.
namespace tabmlp {

enum class Loss {
  mse,
  mae,
  huber,
  pinball,
  poisson,
  gamma,
  tweedie,
  binary_cross_entropy,
  cross_entropy,
  perceptron
};
TABMLP_ENUM_NAMES(Loss, {mse, "mse"}, {mae, "mae"}, {huber, "huber"}, {pinball, "pinball"},
                  {poisson, "poisson"}, {gamma, "gamma"}, {tweedie, "tweedie"},
                  {binary_cross_entropy, "binary_cross_entropy"}, {cross_entropy, "cross_entropy"},
                  {perceptron, "perceptron"})

// How a member's raw outputs relate to what it predicts, as in a generalised linear model.
enum class Link {
  identity,
  log,      // The output is the logarithm of the mean, so targets cannot be negative.
  logit,    // Each output is the log-odds of one class against the rest.
  softmax,  // The outputs are the logarithms of the class probabilities, up to a constant.
};

struct LossTraits {
  Task task = Task::regression;
  Link link = Link::identity;
  std::string_view default_metric = "rmse";  // Tuned presets prefer one that is closer to the loss.
  bool reports_deviance = false;             // No other metric measures what this loss minimises.
  bool sums_outputs = false;  // Other losses average over a row's outputs, as PyTorch does.
  bool one_vs_rest = false;   // Each output is a classifier, so two classes need only one.
  option::Real Options::*parameter = nullptr;  // The option that gives Objective::parameter.
};

constexpr LossTraits traits_of(Loss loss) {
  constexpr Task kClasses = Task::classification;
  switch (loss) {
    case Loss::mse:
    case Loss::mae: break;
    case Loss::huber: return {.parameter = &Options::huber_delta};
    case Loss::pinball:
      return {
          .default_metric = "deviance", .reports_deviance = true, .parameter = &Options::quantile};
    case Loss::poisson: return {.link = Link::log, .reports_deviance = true};
    case Loss::gamma:
      return {.link = Link::log, .default_metric = "deviance", .reports_deviance = true};
    case Loss::tweedie:
      return {.link = Link::log,
              .default_metric = "deviance",
              .reports_deviance = true,
              .parameter = &Options::tweedie_power};
    case Loss::binary_cross_entropy:
      return {kClasses, Link::logit, "log_loss", false, /*sums_outputs=*/false, true};
    case Loss::cross_entropy:
      return {kClasses, Link::softmax, "log_loss", false, /*sums_outputs=*/true, false};
    case Loss::perceptron:
      return {kClasses, Link::softmax, "accuracy", false, /*sums_outputs=*/true, true};
  }
  return {};
}

// Zeros would push a Tweedie output down without end, and one wrong row there would then outweigh
// all others. So nothing pushes it below this, which is about a thousandth of the mean target.
inline constexpr float kLeastTweedieOutput = -7;

struct Objective {
  Loss loss = Loss::mse;
  float parameter = 1;  // Some losses take one number, such as Huber's delta.

  [[nodiscard]] constexpr LossTraits traits() const { return traits_of(loss); }

  // The factor of each output's loss in the loss of its row.
  [[nodiscard]] constexpr float per_output(int outputs) const {
    return traits().sums_outputs ? 1.F : 1.F / static_cast<float>(outputs);
  }

  // Under the log link, the variance of a target grows as its mean to this power.
  [[nodiscard]] constexpr double variance_power() const {
    return loss == Loss::poisson ? 1 : loss == Loss::gamma ? 2 : parameter;
  }

  // The error of a finished prediction, which is zero for a perfect one. Blending minimises it. For
  // a classifier, `predicted` is the probability of the true class and `actual` is not used.
  [[nodiscard]] double deviance(double actual, double predicted) const {
    const double error = predicted - actual;
    const double mean = std::max(predicted, 1e-300);  // The log link never quite reaches zero.
    switch (loss) {
      case Loss::mse: break;
      case Loss::mae: return std::abs(error);
      case Loss::huber: {
        const double clipped = std::fmin(std::abs(error), parameter);
        return clipped * (2 * std::abs(error) - clipped);
      }
      case Loss::pinball: return error * (error > 0 ? 1.0 - parameter : -parameter);
      case Loss::poisson:
        return 2 * (error + (actual > 0 ? actual * std::log(actual / mean) : actual < 0 ? NAN : 0));
      case Loss::gamma: return actual > 0 ? 2 * (std::log(mean / actual) + actual / mean - 1) : NAN;
      case Loss::tweedie: {
        const double p = parameter;
        const double observed = actual == 0 ? 0 : std::pow(actual, 2 - p) / ((1 - p) * (2 - p));
        return 2 * (observed + std::pow(mean, 1 - p) * (mean / (2 - p) - actual / (1 - p)));
      }
      case Loss::binary_cross_entropy:
      case Loss::cross_entropy:
      case Loss::perceptron: return -std::log(static_cast<float>(predicted) + 1e-7F);
    }
    return error * error;
  }

  // The quantile of the targets that is the best constant prediction, or nothing for their mean.
  [[nodiscard]] constexpr std::optional<double> best_quantile() const {
    switch (loss) {
      case Loss::mae: return 0.5;
      case Loss::pinball: return parameter;
      case Loss::mse:
      case Loss::huber:
      case Loss::poisson:
      case Loss::gamma:
      case Loss::tweedie:
      case Loss::binary_cross_entropy:
      case Loss::cross_entropy:
      case Loss::perceptron: break;
    }
    return std::nullopt;
  }
};

inline Objective make_objective(Loss loss, const Options& options) {
  const auto parameter = traits_of(loss).parameter;
  return {loss, parameter != nullptr ? static_cast<float>((options.*parameter).value()) : 1};
}

}  // namespace tabmlp
