#pragma once

#include <memory>

#include "mlp/backend.h"
#include "mlp/cpu/kernels.h"

namespace tabmlp::cpu {

std::unique_ptr<Backend> make_backend(const Learners& learners, ThreadPool& pool,
                                      const Kernels& kernels = best_kernels());

}  // namespace tabmlp::cpu
