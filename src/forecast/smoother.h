#pragma once

#include <span>
#include <vector>

#include "forecast/seasons.h"

// One Holt-Winters smoother with fixed gains, and the list of those that a forecast averages.
namespace tabmlp {

struct SmootherConfig {
  // Under `drift`, the change since earlier seasons goes on, as in Box and Jenkins's airline model.
  // Under `slope`, the long-run mean change of a step does.
  enum class Trend { none, drift, slope };

  int season = 1;
  double level_gain = 0;   // The weight of the latest value in the level.
  double season_gain = 0;  // The weight of the latest season in the profile.
  Trend trend = Trend::none;
  bool logarithmic = false;  // Season and growth are then in proportion to the level.
};

// The first is the seasonal naive forecast.
std::vector<SmootherConfig> list_smoothers(const Seasons& seasons);

// A series as smoothers read it, either as it is or as logarithms.
struct SmootherInput {
  SmootherInput(std::span<const double> given, std::size_t season, bool logarithmic);

  std::vector<double> values;
  std::vector<double> slopes;  // The long-run change of a step, up to each value.
  double shift = 0;            // The logarithms are of 1 + value / shift, so that zero has one.
};

// A forecast is the level plus the profile at its place in the season. Each is a running mean until
// its gain takes over, so no starting values are needed.
class Smoother {
 public:
  Smoother(const SmootherConfig& config, const SmootherInput& input)
      : config_(config),
        input_(input),
        profile_(config.season),
        counts_(config.season),
        missed_steps_(config.season),
        place_(config.season - 1) {}

  // Takes in the next value, whose index is `t`.
  void advance(std::size_t t);
  [[nodiscard]] double forecast(int step) const;

 private:
  SmootherConfig config_;
  const SmootherInput& input_;
  std::vector<double> profile_, counts_;  // For each place in the season.
                                          // No slope is known in the first season, so the profile
                                          // lacks this many steps of it at each place.
  std::vector<double> missed_steps_;
  std::size_t seen_ = 0;
  int place_;  // That of the latest value.
  double level_ = 0, slope_ = 0, latest_ = 0, level_updates_ = 0;
};

}  // namespace tabmlp
