#pragma once

#include <vector>

#include "ensemble/member.h"

namespace tabmlp {

// The configurations that a tuned preset blends for inputs of this shape, the most useful first.
std::vector<MemberConfig> tuned_members(const Options& options, const InputShape& shape);

}  // namespace tabmlp
