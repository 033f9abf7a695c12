#pragma once

#include <memory>
#include <span>

#include "base/team.h"
#include "cpu/kernels.h"
#include "net/backend.h"
#include "net/learner.h"

namespace tabmlp::cpu {

std::unique_ptr<Backend> make_backend(std::span<Learner> learners, Team& team,
                                      const Kernels& kernels = best_kernels());

}  // namespace tabmlp::cpu
