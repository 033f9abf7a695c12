#pragma once

#include <cstdint>
#include <span>

namespace tabmlp {

// Writes how many of `edges` are at or below each value, as numpy.digitize does, but 0 for NaN.
// With few edges, comparing a whole vector of values with each is quicker than a binary search.
void count_edges_below(std::span<const float> values, std::span<const float> edges,
                       std::uint16_t* counts);

}  // namespace tabmlp
