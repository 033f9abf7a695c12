#pragma once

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
  const auto size = static_cast<std::uint32_t>(sorted.size());
  const auto advance = [&](std::uint32_t place, std::uint32_t half, T value) {
    return place + (sorted[place + half] <= value ? half : 0);
  };
  if (values.size() == 1) {
    // A single row is quicker with its place in a register.
    std::uint32_t place = 0;
    for (std::uint32_t span = size; span > 1; span -= span / 2)
      place = advance(place, span / 2, values[0]);
    places[0] = place;
    return;
  }
  places.fill(0);
  for (std::uint32_t span = size; span > 1; span -= span / 2) {
    for (std::size_t i = 0; i < values.size(); ++i)
      places[i] = advance(places[i], span / 2, values[i]);
  }
}

}  // namespace tabmlp
