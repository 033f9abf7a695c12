#pragma once

#include <string>
#include <vector>

#include "forecast/history.h"

namespace tabmlp {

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

// The known columns as numbers [column][period]. For a category, that is whether its level is
// unusual.
std::vector<std::vector<double>> signals_of(const Series& series, const History& history,
                                            const HistoryFormat& format, const FeaturePlan& plan);

void fields(Archive& archive, FeaturePlan& plan);

}  // namespace tabmlp
