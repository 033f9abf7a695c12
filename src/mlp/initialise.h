#pragma once

#include "base/named.h"
#include "mlp/learner.h"

// A learner's first weights. Inputs that are zero in all of its rows get zero weights, which they
// then keep: a level or a term that only other folds have is unknown to this member.
namespace tabmlp {

enum class Init { pytorch, glorot, he, normal };
TABMLP_ENUM_NAMES(Init, {pytorch, "pytorch"}, {glorot, "glorot"}, {he, "he"}, {normal, "normal"})

void initialise_plain(Learner& learner, Init init, double deviation);

// RealMLP's way: layer by layer, each unit gets outputs of deviation 1 over a sample of the rows,
// and a bias that puts its bend among them. Curves start as random waves of `initial_frequency`
// cycles.
void initialise_tuned(Learner& learner, double initial_frequency);

}  // namespace tabmlp
