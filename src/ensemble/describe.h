#pragma once

#include <string>

#include "tabmlp/model.h"

namespace tabmlp {

// Says how a classifier chooses its labels and what its mistakes cost, or nothing if the likeliest
// class wins.
std::string describe_decision(const Model& model);

}  // namespace tabmlp
