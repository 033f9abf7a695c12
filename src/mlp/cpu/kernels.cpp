// Compiles the kernels once for each instruction set, and chooses among them at run time.

#include "mlp/cpu/kernels.h"

#include <algorithm>
#include <utility>

#include "base/random.h"
#include "base/simd_targets.h"
#include "mlp/cpu/bf16.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "mlp/cpu/kernels.cpp"
#include <hwy/foreach_target.h>

#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace tabmlp::cpu::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

#define TABMLP_UNROLLED _Pragma("GCC unroll 8")
#define TABMLP_TWICE _Pragma("GCC unroll 2")

#include "mlp/cpu/floats-inl.h"

#include "mlp/cpu/elementwise-inl.h"
#include "mlp/cpu/inputs-inl.h"
#include "mlp/cpu/matrix-inl.h"

const Kernels* kernels() {
  static const Kernels table = {
      .name = hwy::TargetName(HWY_TARGET),
      .lanes = kLanes,
      .multiply = multiply,
      .multiply_bf16 = kLanes == kMaxLanes && has_fast_bf16() ? multiply_wide_bf16 : multiply,
      .gather = gather,
      .transpose = transpose,
      .sum_rows = sum_rows<>,
      .copy_rows = copy_rows,
      .scale = scale,
      .scale_backward = scale_backward,
      .tabulate_knots = tabulate_knots,
      .numeric_embeddings = numeric_embeddings,
      .numeric_embeddings_backward = numeric_embeddings_backward,
      .activate = activate_any<>,
      .losses = losses,
      .update = update_any};
  return &table;
}

}  // namespace
}  // namespace tabmlp::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tabmlp::cpu {

HWY_EXPORT(kernels);

const Kernels& best_kernels() { return *HWY_DYNAMIC_DISPATCH(kernels)(); }

std::vector<const Kernels*> all_kernels() {
  std::vector<const Kernels*> all;
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    all.push_back(&best_kernels());
  }
  hwy::SetSupportedTargetsForTest(0);
  return all;
}

}  // namespace tabmlp::cpu
#endif
