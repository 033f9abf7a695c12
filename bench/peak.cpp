#include "peak.h"

#include <utility>
#include <vector>

#include "base/simd_targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "peak.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace peak::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

double loop(int rounds) {
  constexpr int kSums = 12;  // more than latency times ports, and fewer than the registers
  const hn::ScalableTag<float> d;
  volatile float opaque = 0.5F;
  const auto factor = hn::Set(d, opaque);
  hn::Vec<decltype(d)> sums[kSums];
  _Pragma("GCC unroll 12") for (auto& sum : sums) sum = hn::Set(d, opaque);
  for (int round = 0; round < rounds; ++round) {
    _Pragma("GCC unroll 12") for (auto& sum : sums) sum = hn::MulAdd(sum, factor, factor);
  }
  _Pragma("GCC unroll 12") for (auto& sum : sums) opaque = hn::GetLane(sum);
  return 2.0 * kSums * static_cast<double>(hn::Lanes(d)) * rounds;
}

}  // namespace peak::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace peak {
HWY_EXPORT(loop);
}

double run_peak_loop(std::string_view target, int rounds) {
  using namespace peak;
  static const auto loops = [] {
    std::vector<std::pair<std::string_view, double (*)(int)>> all;
    for (const auto each : hwy::SupportedAndGeneratedTargets()) {
      hwy::SetSupportedTargetsForTest(each);
      hwy::GetChosenTarget().Update(each);
      all.emplace_back(hwy::TargetName(each), HWY_DYNAMIC_DISPATCH(loop));
    }
    hwy::SetSupportedTargetsForTest(0);
    return all;
  }();
  for (const auto& [name, run] : loops) {
    if (name == target) return run(rounds);
  }
  return 0;
}
#endif
