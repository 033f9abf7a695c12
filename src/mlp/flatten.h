#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "base/fail.h"
#include "mlp/network.h"

// Converts between a network's padded buffer and a flat vector, which holds the same parameters
// block after block without padding.
namespace tabmlp {

// Calls visit(offset in the padded buffer, length, is_weight) for each row of each block, in the
// order of the flat vector. `is_weight` is false only for biases.
template <class Visit>
void for_each_row(const Network& network, const Visit& visit) {
  for (const Block& block : Layout(network).blocks) {
    for (int row = 0; row < block.rows; ++row) {
      visit(block.at(row), block.columns, block.part != Part::bias);
    }
  }
}

// If `flat` is empty, all parameters are zero.
inline Buffer unflatten(const Network& network, std::span<const float> flat) {
  const Layout layout(network);
  Buffer buffer(layout.size);
  if (flat.empty()) return buffer;
  std::size_t count = 0;
  for (const Block& block : layout.blocks) count += block.count();
  if (count != flat.size()) fail("the network has {} parameters, not {}", count, flat.size());
  for_each_row(network, [&](std::size_t at, int length, bool /*weights*/) {
    std::copy_n(flat.begin(), length, &buffer[at]);
    flat = flat.subspan(length);
  });
  return buffer;
}

template <class T = float>
std::vector<T> flatten(const Network& network, const Buffer& buffer) {
  std::vector<T> flat;
  for_each_row(network, [&](std::size_t at, int length, bool /*weights*/) {
    flat.insert(flat.end(), &buffer[at], &buffer[at] + length);
  });
  return flat;
}

}  // namespace tabmlp
