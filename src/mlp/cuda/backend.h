#pragma once

#include <memory>
#include <optional>
#include <string>

#include "mlp/backend.h"

namespace tabmlp::cuda {

// Why no GPU can train, or nothing if one can. The first call loads the driver, which is slow.
std::optional<std::string> obstacle();

// Throws Error if the learners and their rows do not fit in the GPU's memory.
std::unique_ptr<Backend> make_backend(const Learners& learners, ThreadPool& pool);

}  // namespace tabmlp::cuda
