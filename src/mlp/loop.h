#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/thread_pool.h"
#include "mlp/backend.h"
#include "mlp/checkpoint.h"
#include "mlp/training_run.h"

namespace tabmlp {

struct LoopConfig {
  std::string metric;  // Its name, for reports of progress.
  std::optional<Clock::time_point> deadline{};
  Checkpoint* checkpoint = nullptr;
};

// The one training loop. All runs advance together from one evaluation to the next, which lets
// folds choose each other's epochs, and lets a time limit shorten every schedule alike. `backend`
// was made for the runs' learners, in the same order. Each run ends with its best weights and
// outputs in its `stopping`.
void run_training(std::span<TrainingRun* const> runs, Backend& backend, const LoopConfig& config,
                  ThreadPool& pool, const Context& context);

}  // namespace tabmlp
