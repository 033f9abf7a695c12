#pragma once

#include <vector>

#include "ensemble/member.h"

namespace tabmlp {

// The configurations that a tuned preset blends for this encoder's inputs, the most useful first.
std::vector<MemberConfig> tuned_members(const Options& options, const Encoder& encoder);

}  // namespace tabmlp
