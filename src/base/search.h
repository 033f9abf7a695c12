#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

namespace tabmlp {

inline constexpr std::size_t kSearchBatch = 64;
using Places = std::array<std::uint32_t, kSearchBatch>;

// For each of up to kSearchBatch values, finds the last item of `sorted` that is not above it, or
// else the first. One binary search waits for each load in turn. These advance together and do not
// branch on the data, which is several times as quick.
template <class T>
void search_together(std::span<const T> sorted, std::span<const T> values, Places& places) {
  std::fill_n(places.begin(), values.size(), 0);
  for (auto span = static_cast<std::uint32_t>(sorted.size()); span > 1; span -= span / 2) {
    const std::uint32_t half = span / 2;
    for (std::size_t i = 0; i < values.size(); ++i)
      places[i] += half * static_cast<std::uint32_t>(sorted[places[i] + half] <= values[i]);
  }
}

}  // namespace tabmlp
