// The GPU back end of a build without CUDA.

#include "mlp/cuda/backend.h"

namespace tabmlp::cuda {

std::optional<std::string> obstacle() { return "this build of tabmlp has no CUDA back end"; }

std::unique_ptr<Backend> make_backend(const Learners& /*learners*/, ThreadPool& /*pool*/) {
  throw Error(*obstacle());
}

}  // namespace tabmlp::cuda
