#include "mlp/device.h"

#include "base/fail.h"
#include "mlp/cpu/backend.h"
#include "mlp/cuda/backend.h"

namespace tabmlp {

std::unique_ptr<Backend> local_backend(const Dataset& dataset, Plan& plan, ThreadPool& pool) {
  if (dataset.options.device == "cuda") {
    if (const auto obstacle = cuda::obstacle())
      fail("--device cuda: {}; use --device cpu", *obstacle);
    return cuda::make_backend(plan.learners, pool);
  }
  return cpu::make_backend(plan.learners, pool);
}

}  // namespace tabmlp
