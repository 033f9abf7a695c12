#pragma once

#include "mlp/cpu/kernels.h"

// Matrix products in bfloat16, which some x86 CPUs compute faster than those in float32.
namespace tabmlp::cpu {

// Whether this CPU has AVX-512's bf16 products, and whether they beat its fp32 ones.
bool has_bf16();
bool has_fast_bf16();

// Kernels::multiply with A and B rounded to bf16, and sums in fp32. Needs has_bf16().
void multiply_bf16(const Product& product);

}  // namespace tabmlp::cpu
