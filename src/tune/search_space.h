#pragma once

#include <string>
#include <vector>

#include "base/random.h"
#include "tabmlp/options.h"

namespace tabmlp {

// Every combination of sweeps such as "activation=relu/tanh", each as the options that it sets.
std::vector<Options> expand_sweeps(const std::vector<std::string>& sweeps);

// Random values for those options of the preset that are worth searching and `fixed` leaves open.
Options draw_options(const Options& fixed, Random& random);

}  // namespace tabmlp
