#pragma once

#include <functional>
#include <memory>

#include "base/team.h"
#include "net/backend.h"
#include "train/plan.h"

namespace tabmlp {

using MakeBackend = std::function<std::unique_ptr<Backend>(const Problem&, Plan&, Team&)>;

// The back end on this machine that the option `device` asks for.
std::unique_ptr<Backend> local_backend(const Problem& problem, Plan& plan, Team& team);

}  // namespace tabmlp
