#pragma once

// Chooses the instruction sets that Highway compiles the kernels for, and must be included before
// it. Those left out either add nothing that the kernels use, or have vectors of no fixed size,
// which cannot be members of a struct.
#define HWY_DISABLED_TARGETS \
  (HWY_SSSE3 | (HWY_AVX3 - 1) | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
