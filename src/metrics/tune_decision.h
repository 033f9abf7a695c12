#pragma once

#include "metrics/accumulator.h"

namespace tabmlp {

// Whether a rule should be tuned for this metric, given the one that the user asked for. Accuracy
// needs none, since it is greatest for the likeliest class.
constexpr bool is_tunable(Metric metric, const Decision& given) {
  return scores_labels(metric) && metric != Metric::accuracy && given.is_likeliest();
}

// Returns the rule that does best by `metric` on these rows, which the model must not have trained
// on. If the rule is not tunable, or the rows cannot tell, it returns the outcomes' own.
Decision tune_decision(Metric metric, const Outcomes& outcomes);

}  // namespace tabmlp
