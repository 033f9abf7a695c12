#include "forecast/smoother.h"

#include <algorithm>
#include <cmath>

namespace tabmlp {
namespace {

using enum SmootherConfig::Trend;

// The weight of the latest of `count` values, which gives their mean until it falls to `least`.
double gain(double least, double count) { return least * count >= 1 ? least : 1 / count; }

}  // namespace

std::vector<SmootherConfig> list_smoothers(const Seasons& seasons) {
  const int season = seasons.main;
  std::vector<SmootherConfig> configs = {{season, 0, 1}, {1, 1}};
  if (season > 1)
    configs.insert(configs.end(), {{season, 0, 1, slope}, {season, 0, 1, slope, true}});
  // Under a long season, the level must be able to move more slowly.
  for (const double level_gain : {std::min(0.05, 0.5 / season), 0.2, 0.6}) {
    for (const bool logarithmic : {false, true}) {
      for (const SmootherConfig::Trend trend : {none, drift, slope}) {
        configs.push_back({season, level_gain, 0.1, trend, logarithmic});
        if (season > 1) configs.push_back({season, level_gain, 0.45, trend, logarithmic});
      }
    }
    if (season > 1) configs.push_back({1, level_gain});
    if (seasons.inner > 1) configs.push_back({seasons.inner, level_gain, 0.15});
  }
  if (season == 1)
    configs.insert(configs.end(),
                   {{1, 1, 0, slope}, {1, 1, 0, slope, true}, {1, 1, 0.4, drift}, {1, 0.01}});
  return configs;
}

SmootherInput::SmootherInput(std::span<const double> given, std::size_t season, bool logarithmic)
    : values(given.begin(), given.end()) {
  if (logarithmic) {
    // The shift goes by the first value above zero. Zeros before it give zero under any shift, so
    // nothing leaks back from it.
    const auto first = std::ranges::find_if(given, [](double value) { return value > 0; });
    shift = first == given.end() ? 1 : 0.005 * *first;
    for (double& value : values) value = std::log1p(std::max(value, 0.0) / shift);
  }
  const double least_gain = std::min(0.03, 0.1 / static_cast<double>(season));
  double mean = 0;
  double count = 0;
  for (std::size_t t = 0; t < values.size(); ++t) {
    const double change =
        t < season ? kNoValue : (values[t] - values[t - season]) / static_cast<double>(season);
    if (!std::isnan(change)) mean += gain(least_gain, ++count) * (change - mean);
    slopes.push_back(mean);
  }
}

void Smoother::advance(std::size_t t) {
  place_ = place_ + 1 == config_.season ? 0 : place_ + 1;
  if (config_.trend == slope) slope_ = input_.slopes[t];
  level_ += slope_;
  const double value = input_.values[t];
  if (std::isnan(value)) return;
  latest_ = value;
  ++seen_;
  double& profile = profile_[place_];
  double& count = counts_[place_];
  double& missed = missed_steps_[place_];
  if (count > 0 && config_.level_gain > 0)
    level_ +=
        gain(config_.level_gain, ++level_updates_) * (value - profile - slope_ * missed - level_);
  // Under a drift, the profile is the mean of the values themselves, so it lags behind a growing
  // series. The level then measures that lag.
  const double seasonal = config_.trend == drift && count > 0 ? value : value - level_;
  const double weight = gain(config_.season_gain, ++count);
  profile += weight * (seasonal - profile);
  missed += weight * (std::max(0.0, config_.season - 1 - static_cast<double>(t)) - missed);
}

double Smoother::forecast(int step) const {
  const int place = (place_ + step) % config_.season;
  // Growth that compounds goes on only for as long as it has been seen.
  const double growing =
      config_.logarithmic ? std::min<double>(step, static_cast<double>(seen_)) : step;
  double value = counts_[place] == 0
                     ? latest_
                     : profile_[place] + level_ + slope_ * (growing + missed_steps_[place]);
  if (config_.trend == drift && step > config_.season) {
    // The growth repeats in each further season, but fades, since it rests on only a few.
    const int further = (step - 1) / config_.season;
    value += level_ * config_.season_gain * further / (1 + 0.1 * further);
  }
  // The limit keeps a steep start from growing past what a double holds.
  return config_.logarithmic ? input_.shift * (std::exp(std::min(value, 200.0)) - 1) : value;
}

}  // namespace tabmlp
