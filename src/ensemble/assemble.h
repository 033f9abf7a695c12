#pragma once

#include <vector>

#include "base/thread_pool.h"
#include "ensemble/plan.h"
#include "mlp/early_stopping.h"
#include "tabmlp/train.h"

namespace tabmlp {

// Blends trained members into a model and scores it. The score on training rows takes a sample of
// at most `scored_rows`.
TrainedModel assemble_model(const Dataset& dataset, Plan plan, std::vector<EarlyStopping> stoppings,
                            std::size_t table_rows, std::size_t scored_rows, ThreadPool& pool,
                            const Context& context);

}  // namespace tabmlp
