#pragma once

#include <functional>
#include <memory>

#include "base/thread_pool.h"
#include "ensemble/plan.h"
#include "mlp/backend.h"

namespace tabmlp {

using MakeBackend = std::function<std::unique_ptr<Backend>(const Dataset&, Plan&, ThreadPool&)>;

// The back end on this machine that the option `device` asks for.
std::unique_ptr<Backend> local_backend(const Dataset& dataset, Plan& plan, ThreadPool& pool);

}  // namespace tabmlp
