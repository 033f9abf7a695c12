#pragma once

#include <vector>

#include "ensemble/dataset.h"

namespace tabmlp {

// The configurations to train under a time limit, of which `seconds` are left. Those that could not
// train usefully are left out. If there is time to spare, the preset `best` gets more.
std::vector<MemberConfig> fit_to_time_limit(const Dataset& dataset, double seconds, int cores,
                                            const Context& context);

}  // namespace tabmlp
