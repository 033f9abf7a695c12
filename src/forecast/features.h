#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "forecast/feature_plan.h"
#include "forecast/smoothing.h"

// Describes each forecast as a row of a table, for an ordinary model to learn from. Past values are
// measured from the smoothers' forecast, in units of its usual error, so the rows look alike for
// series of any size and at any stage of their growth.
namespace tabmlp {

// The limit on a difference in those units, which a series that was all but constant would pass.
inline constexpr double kLargestScaled = 1000;

// Some forecasts of one series.
struct Leads {
  const Series* series = nullptr;
  std::vector<Lead> leads{};  // In order of origin.
};

struct FeatureRows {
  std::vector<Smoothed> smoothed;  // One for each lead, in order.
  std::vector<Column> columns;
  option::Names categorical, numeric;  // The columns' names, by their type.
};

FeatureRows make_features(const History& history, const HistoryFormat& format,
                          const FeaturePlan& plan, int horizon, std::span<const Leads> requests,
                          int threads, const Context& context);

}  // namespace tabmlp
