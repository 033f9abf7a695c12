#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "forecast/smoothing.h"

// Describes each forecast as a row of a table, for an ordinary model to learn from. Past values are
// measured from the smoothers' forecast, in units of its usual error, so the rows look alike for
// series of any size and at any stage of their growth.
namespace tabmlp {

// The limit on a difference in those units, which a series that was all but constant would pass.
inline constexpr double kLargestScaled = 1000;

// The choices that the features depend on. They are made from the history before a cut.
struct FeaturePlan {
  std::vector<int> seasons{};
  // The calendar is a feature only if it has come round often enough. Otherwise a network would
  // learn single dates by heart.
  bool places_in_season = false;
  bool days_of_month = false;
  bool days_of_year = false;
  // For each known column, the commonest level of a category. It is empty for a missing value or a
  // number.
  std::vector<std::string> usual_levels{};
};

FeaturePlan plan_features(const History& history, const HistoryFormat& format, std::int64_t cut,
                          const option::Sizes& seasons);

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

void fields(Archive& archive, FeaturePlan& plan);

}  // namespace tabmlp
