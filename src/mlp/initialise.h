#pragma once

#include "base/named.h"
#include "mlp/learner.h"

// Draws a learner's initial weights and zeroes its moments. A dense or sparse input that is zero in
// all of the learner's rows gets zero weights. No gradient will change those, so a level or a term
// that occurs only in other folds has no effect on this member.
namespace tabmlp {

enum class Init { pytorch, glorot, he, normal };
TABMLP_ENUM_NAMES(Init, {pytorch, "pytorch"}, {glorot, "glorot"}, {he, "he"}, {normal, "normal"})

// `pytorch` is the default of nn.Linear. `deviation` applies only to `normal`.
void initialise_plain(Learner& learner, Init init, double deviation);

// RealMLP's data-dependent initialisation. Layer by layer, each unit's weights are scaled so that
// its pre-activations have a standard deviation of 1 over a sample of the rows, and its bias is set
// so that they cross zero within that sample. Each numeric embedding starts as random cosine waves,
// whose number of cycles across the knots has the standard deviation `initial_frequency`.
void initialise_tuned(Learner& learner, double initial_frequency);

}  // namespace tabmlp
