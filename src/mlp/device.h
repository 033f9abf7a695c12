#pragma once

#include <functional>
#include <memory>

#include "base/thread_pool.h"
#include "ensemble/plan.h"
#include "mlp/backend.h"

namespace tabmlp {

using MakeBackend = std::function<std::unique_ptr<Backend>(const Problem&, Plan&, Team&)>;

// The back end on this machine that the option `device` asks for.
std::unique_ptr<Backend> local_backend(const Problem& problem, Plan& plan, Team& team);

}  // namespace tabmlp
