#include "train/device.h"

#include "base/fail.h"
#include "cpu/backend.h"
#include "cuda/backend.h"

namespace tabmlp {

std::unique_ptr<Backend> choose_backend(std::span<Learner> learners, const Options& options,
                                        Team& team) {
  if (options.device == "cuda") {
    if (const auto obstacle = cuda::obstacle())
      fail("--device cuda: {}; use --device cpu", *obstacle);
    return cuda::make_backend(learners, team);
  }
  return cpu::make_backend(learners, team);
}

}  // namespace tabmlp
