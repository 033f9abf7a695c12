#include "encode/count_edges.h"

#include <algorithm>

#include "base/simd_targets.h"
// Highway includes this file again for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "encode/count_edges.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tabmlp::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

void count_edges(std::span<const float> values, std::span<const float> edges,
                 std::uint16_t* counts) {
  const hn::ScalableTag<float> floats;
  const hn::RebindToSigned<decltype(floats)> integers;
  const hn::Rebind<std::uint16_t, decltype(floats)> narrow;
  std::size_t at = 0;
  for (; at + hn::Lanes(floats) <= values.size(); at += hn::Lanes(floats)) {
    const auto vector = hn::LoadU(floats, &values[at]);
    auto count = hn::Zero(integers);
    // A lane of a mask that is true holds -1.
    for (const float edge : edges)
      count -= hn::BitCast(integers, hn::VecFromMask(floats, vector >= hn::Set(floats, edge)));
    hn::StoreU(hn::DemoteTo(narrow, count), narrow, counts + at);
  }
  for (; at < values.size(); ++at)
    counts[at] = std::ranges::count_if(edges, [&](float edge) { return values[at] >= edge; });
}

}  // namespace tabmlp::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tabmlp {

HWY_EXPORT(count_edges);

void count_edges_below(std::span<const float> values, std::span<const float> edges,
                       std::uint16_t* counts) {
  HWY_DYNAMIC_DISPATCH(count_edges)(values, edges, counts);
}

}  // namespace tabmlp
#endif
