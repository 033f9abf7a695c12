#pragma once

#include <memory>

#include "mlp/backend.h"
#include "mlp/cpu/kernels.h"

// The back end that trains on this machine's CPU. Tests may name the kernels to use.
namespace tabmlp::cpu {

std::unique_ptr<Backend> make_backend(const Learners& learners, ThreadPool& pool,
                                      const Kernels& kernels = best_kernels());

}  // namespace tabmlp::cpu
