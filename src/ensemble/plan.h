#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/machine.h"
#include "base/named.h"
#include "base/thread_pool.h"
#include "encode/target_encoder.h"
#include "mlp/learner.h"
#include "validation/dataset.h"

namespace tabmlp {

// `calibrated_loss` is the validation loss at the best of a few temperatures.
enum class Monitor { metric, loss, training_loss, calibrated_loss };
TABMLP_ENUM_NAMES(Monitor, {metric, "metric"}, {loss, "loss"}, {training_loss, "training_loss"},
                  {calibrated_loss, "calibrated_loss"})

struct EarlyStopping;

// When a member is checked, and what follows from a check.
struct StoppingConfig {
  Monitor monitor = Monitor::loss;
  std::int64_t every = 0;  // steps between checks
  int spread = 0;          // or else this many checks, spread evenly over the schedule
  bool keep_best = false;
  std::int64_t patience = 0;  // 0 never stops early
  double min_delta = 0;
  std::int64_t plateau_patience = 0;
  double plateau_factor = 1;
  // If set, it completes each new point and decides in place of the monitor and the patience.
  std::function<void(Learner&, EarlyStopping&)> callback{};
};

// One setting on one split.
struct Candidate {
  std::string setting;
  std::size_t split = 0;
  StoppingConfig checks;
  TargetEncoder statistics{};
};

// The networks to train, ready for their first step: setting after setting, split after split.
struct Plan {
  std::vector<Candidate> candidates;
  std::vector<Learner> learners;  // one for each candidate

  // Adds a candidate for each split. Their learners have data and seeds, and nothing else yet.
  void add_setting(const std::string& name, const Dataset& dataset);
  // Refuses networks that are past the limits or would not fit in this many bytes of memory.
  void check_size(double available = available_bytes()) const;
};

Plan plan_plain(const Dataset& dataset, ThreadPool& pool);

// With `core_seconds`, it leaves out settings that could not train usefully in that time.
Plan plan_tuned(const Dataset& dataset, std::optional<double> core_seconds, ThreadPool& pool,
                const Context& context);

}  // namespace tabmlp
