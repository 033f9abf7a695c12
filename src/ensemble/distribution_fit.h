#pragma once

#include <optional>

#include "ensemble/dataset.h"
#include "ensemble/distribution.h"
#include "ensemble/validate.h"

namespace tabmlp {

// Learns the distribution from predictions for rows that the members did not train on. The networks
// are cross-validated on those rows in turn, so the table of residuals is of rows new to both. That
// makes it a form of conformal prediction, within each bin.
//
// An out-of-fold prediction comes from one fold's members, and errs more than the whole model will.
// `disagreement` has each target's mean distance between the two, on the scale of estimates.
Distribution fit_distribution(const Dataset& dataset, const TargetTransform& target,
                              const Predicted& unseen, std::span<const double> disagreement,
                              std::optional<Clock::time_point> deadline, ThreadPool& pool,
                              const Context& context);

}  // namespace tabmlp
