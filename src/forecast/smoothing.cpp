#include "forecast/smoothing.h"

#include <algorithm>
#include <cmath>

#include "base/random.h"
#include "forecast/smoother.h"

namespace tabmlp {
namespace {

// Values further back than this many memories have faded so far that they are not read.
constexpr double kMemoriesRead = 4;
// Each memory holds about this many trial forecasts, if the horizon has enough steps.
constexpr double kTrialsInMemory = 200;
// The first few values of a series often rise steeply, which must not be compounded.
constexpr double kTimesForLogarithms = 8;
// Errors below this fraction of the values are those of rounding.
constexpr double kRounding = 1e-7;

bool belongs(const SmootherConfig& config, SmootherGroup group, int season) {
  const bool flat = config.trend == SmootherConfig::Trend::none;
  switch (group) {
    case SmootherGroup::unseasonal: return config.season < season && config.season == 1;
    case SmootherGroup::inner: return config.season < season && config.season > 1;
    case SmootherGroup::flat: return config.season == season && flat;
    case SmootherGroup::trending: return config.season == season && !flat;
    case SmootherGroup::slow: return config.season == season && config.level_gain < 0.1;
    case SmootherGroup::quick: break;
  }
  return config.season == season && config.level_gain > 0.5;
}

// What one smoother has done by the origin of a lead. The sums fade with time.
struct Record {
  double forecast = 0;
  double error = 0;         // Summed over a long memory, to weigh the smoother by.
  double recent_error = 0;  // Summed over a short one, for the scale.
};

// Judges smoothers along one series. At each time it tries a few steps of the horizon, and each
// error counts from the time of its target on.
class Trials {
 public:
  Trials(std::span<const double> all, std::span<const Lead> leads, int season, int horizon)
      : leads_(leads),
        season_(season),
        long_memory_(std::max({100.0, 4.0 * season, 8.0 * horizon})),
        short_memory_(std::max({24.0, 1.0 * season, 2.0 * horizon})),
        per_time_(std::clamp(static_cast<int>(kTrialsInMemory / long_memory_), 1, horizon)),
        start_(std::max<std::int64_t>(
            0, leads.front().origin - std::llround(kMemoriesRead * long_memory_))) {
    while (start_ > 0 && std::isnan(all[start_])) --start_;
    values_ = all.subspan(start_, leads.back().origin + 1 - start_);
    for (std::int64_t t = 0; t < std::ssize(values_); ++t) {
      // The steps are spread evenly, and shift by the golden ratio from one time to the next. A
      // young series tries short ones, so that it soon has errors to show.
      const double shift =
          static_cast<double>((static_cast<std::uint64_t>(t) * kGoldenRatio) >> 44) * 0x1p-20;
      const auto reach = static_cast<double>(std::min<std::int64_t>(horizon, t + 1));
      for (int trial = 0; trial < per_time_; ++trial) {
        const int step = 1 + static_cast<int>((trial + shift) * reach / per_time_);
        steps_.push_back(t + step < std::ssize(values_) && !std::isnan(values_[t + step]) ? step
                                                                                          : 0);
      }
    }
  }

  [[nodiscard]] std::span<const double> values() const { return values_; }
  [[nodiscard]] std::int64_t start() const { return start_; }

  // How many recent times had their trials scored, from the count of those trials.
  [[nodiscard]] double times(const Record& count) const { return count.recent_error / per_time_; }

  [[nodiscard]] std::vector<Record> judge(Smoother smoother) const {
    return follow([&](std::int64_t t) { smoother.advance(t); },
                  [&](int step) { return smoother.forecast(step); },
                  [](double forecast, double actual) { return std::abs(forecast - actual); });
  }

  // Sums a function of the trials' actual values, as judge() sums errors.
  template <class Term>
  [[nodiscard]] std::vector<Record> sum(const Term& term) const {
    const auto nothing = [](std::int64_t /*any*/) { return 0.0; };
    return follow(nothing, nothing,
                  [&](double /*forecast*/, double actual) { return term(actual); });
  }

 private:
  template <class Advance, class Forecast, class Error>
  [[nodiscard]] std::vector<Record> follow(const Advance& advance, const Forecast& forecast,
                                           const Error& error_of) const {
    std::vector<Record> records;
    records.reserve(leads_.size());
    std::vector<double> due(values_.size());
    const double keep_long = 1 - 1 / long_memory_;
    const double keep_short = 1 - 1 / short_memory_;
    double error = 0;
    double recent = 0;
    for (std::int64_t t = 0; t < std::ssize(values_); ++t) {
      advance(t);
      // Until a season has passed, the seasonal smoothers have had nothing to show.
      error = (t == season_ && season_ > 1 ? 0 : keep_long * error) + due[t];
      recent = keep_short * recent + due[t];
      while (records.size() < leads_.size() && leads_[records.size()].origin == start_ + t)
        records.push_back({forecast(leads_[records.size()].step), error, recent});
      for (const int step : std::span(steps_).subspan(t * per_time_, per_time_)) {
        if (step > 0) due[t + step] += error_of(forecast(step), values_[t + step]);
      }
    }
    return records;
  }

  std::span<const Lead> leads_;
  int season_;
  double long_memory_, short_memory_;  // In periods.
  int per_time_;
  std::int64_t start_;  // The index at which `values_` start.
  std::span<const double> values_;
  std::vector<int> steps_;  // [time][trial]. It is 0 if the target has no value.
};

// The smoothers' records at one lead, and their weights.
class Average {
 public:
  Average(std::span<const SmootherConfig> configs, std::span<const std::vector<Record>> records)
      : configs_(configs), records_(records), weights_(configs.size()) {}

  // A weight falls as a power of the smoother's error. The more `trials` there were, the steeper
  // that is.
  void weigh(std::size_t lead, double trials, double rounding, bool allows_logarithms) {
    for (std::size_t c = 0; c < configs_.size(); ++c)
      weights_[c] = configs_[c].logarithmic && !allows_logarithms
                        ? HUGE_VAL
                        : records_[c][lead].error + rounding + 1e-300;
    const auto least = std::ranges::min_element(weights_);
    best_ = std::ranges::find_if(weights_, [&](double error) { return error <= 1.01 * *least; }) -
            weights_.begin();
    const double least_error = *least;
    const double power = std::sqrt(std::min(trials, 400.0));
    for (double& weight : weights_)
      weight = weight < HUGE_VAL ? std::max(1e-100, std::pow(least_error / weight, power)) : 0;
  }

  // NaN if `includes` takes no smoother.
  template <class Includes>
  [[nodiscard]] double of(double Record::*field, std::size_t lead, const Includes& includes) const {
    double sum = 0;
    double total = 0;
    for (std::size_t c = 0; c < configs_.size(); ++c) {
      if (weights_[c] == 0 || !includes(configs_[c])) continue;
      sum += weights_[c] * records_[c][lead].*field;
      total += weights_[c];
    }
    return sum / total;
  }

  // That of the first smoother among those of about the least error.
  [[nodiscard]] double best_forecast(std::size_t lead) const {
    return records_[best_][lead].forecast;
  }

 private:
  std::span<const SmootherConfig> configs_;
  std::span<const std::vector<Record>> records_;  // [smoother][lead]
  std::vector<double> weights_;
  std::size_t best_ = 0;
};

}  // namespace

std::vector<Smoothed> smooth(std::span<const double> values, std::span<const Lead> leads,
                             const Seasons& seasons, int horizon) {
  const Trials trials(values, leads, seasons.main, horizon);
  const std::span<const double> read = trials.values();
  const SmootherInput plain(read, seasons.main, false);
  const SmootherInput logarithms(read, seasons.main, true);
  const std::vector<SmootherConfig> configs = list_smoothers(seasons);
  std::vector<std::vector<Record>> records;
  records.reserve(configs.size());
  for (const SmootherConfig& config : configs)
    records.push_back(trials.judge({config, config.logarithmic ? logarithms : plain}));
  const std::vector<Record> counts = trials.sum([](double /*actual*/) { return 1.0; });
  const std::vector<Record> sizes = trials.sum([](double actual) { return std::abs(actual); });
  const std::int64_t negative_from = trials.start() + first_negative(read);

  std::vector<Smoothed> results(leads.size());
  Average average(configs, records);
  const auto all = [](const SmootherConfig& /*any*/) { return true; };
  for (std::size_t i = 0; i < leads.size(); ++i) {
    if (i == 0 || leads[i].origin != leads[i - 1].origin)
      average.weigh(
          i, counts[i].error, kRounding / 100 * sizes[i].error,
          leads[i].origin < negative_from && trials.times(counts[i]) >= kTimesForLogarithms);
    Smoothed& result = results[i];
    result.forecast = average.of(&Record::forecast, i, all);
    for (std::size_t group = 0; group < kSmootherGroups; ++group) {
      result.groups.at(group) = average.of(&Record::forecast, i, [&](const SmootherConfig& config) {
        return belongs(config, static_cast<SmootherGroup>(group), seasons.main);
      });
    }
    const double count = counts[i].recent_error;
    result.tried = trials.times(counts[i]);
    result.level = count > 0 ? sizes[i].recent_error / count : std::abs(result.forecast);
    result.scale = count > 0 ? average.of(&Record::recent_error, i, all) / count : 0;
    if (result.scale > kRounding * result.level) continue;
    // Some smoother is exact, and the rounding errors of the others must not blur it.
    result.scale = 0;
    result.forecast = average.best_forecast(i);
  }
  return results;
}

std::int64_t first_negative(std::span<const double> values) {
  return std::ranges::find_if(values, [](double value) { return value < 0; }) - values.begin();
}

}  // namespace tabmlp
