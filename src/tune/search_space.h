#pragma once

#include <string>
#include <vector>

#include "base/random.h"
#include "tabmlp/options.h"

// Generates the options that tuning tries, either as a grid that the user lists or at random.
namespace tabmlp {

// A sweep names an option and the values to try, as in "activation=relu/tanh". This returns every
// combination of the sweeps' values, each as an Options in which only the swept options are set.
std::vector<Options> expand_sweeps(const std::vector<std::string>& sweeps);

// Draws random values for the options that are worth searching under the preset of `fixed`. Options
// that `fixed` sets are left alone, and the result holds only the drawn ones.
Options draw_options(const Options& fixed, Random& random);

}  // namespace tabmlp
