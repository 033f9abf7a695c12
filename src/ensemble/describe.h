#pragma once

#include <string>

#include "tabmlp/model.h"

namespace tabmlp {

// A sentence on how a classifier chooses its labels, or nothing if the likeliest class wins.
std::string describe_decision(const Model& model);

}  // namespace tabmlp
