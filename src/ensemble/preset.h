#pragma once

#include <string_view>
#include <vector>

#include "encode/encoder.h"
#include "ensemble/member.h"
#include "metrics/metric.h"
#include "objective/target_transform.h"
#include "validation/validation_plan.h"

namespace tabmlp {

// What differs between presets, apart from the defaults of options, which are in options.def.
struct Preset {
  EncoderConfig encoding{};
  TargetConfig target{};
  ValidationConfig validation{};
  bool calibrate = false;  // Probabilities are calibrated out of fold, and smoothed.
  bool quick = false;      // Its members are so cheap that work beside them must be cut down too.
  bool matches_totals = false;   // Predictions are scaled to add up to the training targets.
  Metric metric = Metric::rmse;  // The default.
  // Lists the configurations to fit on this encoder's inputs, the most useful first.
  std::vector<MemberConfig> (*members)(const Options& options, const Encoder& encoder) = nullptr;
  // The user chooses how long and how fast it trains, so a poor fit is not blamed on the data.
  bool hand_tuned = false;
  std::string_view overfitting_remedy{};
};

// `options` are resolved, and name the task.
Preset preset_of(const Options& options);

// Those of a model's options that another model needs to answer the same question, on the same
// text.
Options goal_options(const Options& options);

}  // namespace tabmlp
