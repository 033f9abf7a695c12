#pragma once

#include <optional>
#include <vector>

#include "base/thread_pool.h"
#include "ensemble/plan.h"
#include "mlp/device.h"
#include "mlp/early_stopping.h"

namespace tabmlp {

// The one training loop. All members advance together from check to check, which lets folds choose
// each other's epochs and a time limit shorten every schedule alike.
// Each watch ends with the weights and validation outputs of its kept check.
std::vector<EarlyStopping> run_training(const Dataset& dataset, Plan& plan,
                                        std::optional<Clock::time_point> deadline, ThreadPool& pool,
                                        const Context& context,
                                        const MakeBackend& make_backend = local_backend);

}  // namespace tabmlp
