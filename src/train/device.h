#pragma once

#include <memory>
#include <span>

#include "base/team.h"
#include "net/backend.h"
#include "tabmlp/options.h"

namespace tabmlp {

// The back end that the resolved options' `device` calls for.
std::unique_ptr<Backend> choose_backend(std::span<Learner> learners, const Options& options,
                                        Team& team);

}  // namespace tabmlp
