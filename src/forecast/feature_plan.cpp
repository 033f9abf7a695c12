#include "forecast/feature_plan.h"

#include <algorithm>
#include <cmath>

#include "forecast/known_effects.h"
#include "forecast/outliers.h"

namespace tabmlp {
namespace {

constexpr std::int64_t kSeasonsForPlaces = 15;

std::string usual_level(const History& history, std::size_t column, std::int64_t cut) {
  const std::vector<std::string>& levels = history.levels[column];
  if (levels.empty()) return "";
  std::vector<std::size_t> counts(1 + levels.size());  // Missing values come first.
  for (const Series& series : history.series) {
    for (const double code :
         std::span(series.known[column]).first(values_before(series, cut).size()))
      ++counts[std::isnan(code) ? 0 : 1 + static_cast<std::size_t>(code)];
  }
  const auto commonest = std::ranges::max_element(counts) - counts.begin();
  // A saved model holds no level of a single row.
  return commonest == 0 || counts[commonest] < 2 ? "" : levels[commonest - 1];
}

}  // namespace

std::vector<std::vector<double>> signals_of(const Series& series, const History& history,
                                            const HistoryFormat& format, const FeaturePlan& plan) {
  std::vector<std::vector<double>> signals = series.known;
  for (std::size_t j = 0; j < signals.size(); ++j) {
    if (format.known()[j].type != ColumnType::categorical) continue;
    for (double& code : signals[j]) code = history.level(j, code) == plan.usual_levels[j] ? 0 : 1;
  }
  return signals;
}

FeaturePlan plan_features(const History& history, const HistoryFormat& format, std::int64_t cut,
                          const option::Sizes& seasons) {
  const Timeline& timeline = format.timeline;
  FeaturePlan plan;
  double years = 0;
  for (const Series& series : history.series) {
    const std::int64_t end = series.first + std::ssize(values_before(series, cut));
    years = std::max(
        years, (timeline.time_of(end, {}) - timeline.time_of(series.first, {})) / kSecondsPerYear);
  }
  if (timeline.unit == Timeline::Unit::second) {
    plan.days_of_month = years >= 1 && timeline.step == kSecondsPerDay;
    plan.days_of_year = years >= 2 && !timeline.open_days.empty();
  }
  for (std::size_t j = 0; j < history.levels.size(); ++j)
    plan.usual_levels.push_back(usual_level(history, j, cut));
  // Outliers and strong effects of known columns would hide a season.
  const auto baseline = [&](const Series& series) {
    const Lead last{std::ssize(values_before(series, cut)) - 1, 0};
    return without_outliers(
        estimate_effects(series.values, signals_of(series, history, format, plan), {&last, 1}, 1)
            .baseline,
        1);
  };
  plan.seasons = seasons ? *seasons : find_seasons(history, timeline, cut, baseline);
  const Seasons found(plan.seasons);
  const int shortest = found.inner > 1 ? found.inner : found.main;
  plan.places_in_season =
      shortest > 1 && std::ranges::any_of(history.series, [&](const Series& series) {
        return std::ssize(values_before(series, cut)) >= kSeasonsForPlaces * shortest;
      });
  return plan;
}

void fields(Archive& archive, FeaturePlan& plan) {
  archive("seasons", plan.seasons);
  archive("places_in_season", plan.places_in_season);
  archive("days_of_month", plan.days_of_month);
  archive("days_of_year", plan.days_of_year);
  archive("usual_levels", plan.usual_levels);
  archive.require(plan.seasons.size() <= 3 &&
                      std::ranges::all_of(plan.seasons, [](int steps) { return steps > 1; }),
                  "seasons");
}

}  // namespace tabmlp
