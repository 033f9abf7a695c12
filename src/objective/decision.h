#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "base/archive.h"

namespace tabmlp {

// The rule that turns a row's class probabilities into a label. By default, the likeliest wins.
struct Decision {
  std::optional<int> positive{};  // The class that the user named as positive.
  // The positive class is chosen from this probability on, and below it the likeliest of the rest.
  std::optional<double> threshold{};
  // What it costs to misclassify a row of each class, or nothing. The expected cost is least for
  // the class with the greatest cost times probability. For two classes, `threshold` says the same.
  std::vector<double> costs{};

  [[nodiscard]] bool is_likeliest() const { return !threshold && costs.empty(); }
  // Of two classes, the second is positive unless the user named the first.
  [[nodiscard]] std::optional<std::size_t> positive_of(std::size_t classes) const {
    if (positive) return *positive;
    return classes == 2 ? std::optional<std::size_t>(1) : std::nullopt;
  }

  [[nodiscard]] std::size_t operator()(std::span<const double> probabilities) const {
    const std::size_t count = probabilities.size();
    const std::size_t apart = threshold ? positive_of(count).value_or(0) : count;
    if (threshold && probabilities[apart] >= *threshold) return apart;
    const auto gain = [&](std::size_t k) {
      return probabilities[k] * (costs.empty() ? 1 : costs[k]);
    };
    std::size_t best = apart == 0 ? 1 : 0;
    for (std::size_t k = best + 1; k < count; ++k) {
      if (k != apart && gain(k) > gain(best)) best = k;
    }
    return best;
  }
};

inline void fields(Archive& archive, Decision& decision) {
  archive("positive", decision.positive);
  archive("threshold", decision.threshold);
  archive("costs", decision.costs);
}

}  // namespace tabmlp
