#include "forecast/seasons.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/matrix.h"
#include "base/statistics.h"

namespace tabmlp {
namespace {

using Sample = std::vector<std::vector<double>>;

constexpr std::size_t kMostSampledValues = 20'000;
constexpr int kLongestSearched = 400;
constexpr int kOuterRatio = 40;
// How many standard errors a correlation must reach. A search tries many lags, so it needs more.
constexpr double kCalendarErrors = 2;
constexpr double kSearchErrors = 4;
constexpr double kLeastCorrelation = 0.03;

// Scales values to at most 1, and returns what the largest was.
double normalise(std::span<double> values) {
  double largest = 0;
  for (const double value : values) largest = std::fmax(largest, std::abs(value));
  for (double& value : values) value /= largest;
  return largest;
}

// The latest `length` values of some of the series, which may be fewer.
Sample sample_of(const History& history, std::int64_t cut, const ValuesOf& values_of,
                 std::size_t length) {
  Rows long_enough;
  std::size_t longest = 1;
  for (const Series& series : history.series)
    longest = std::max(longest, values_before(series, cut).size());
  length = std::min(length, longest);
  for (std::uint32_t i = 0; i < history.series.size(); ++i) {
    if (2 * values_before(history.series[i], cut).size() >= length) long_enough.push_back(i);
  }
  Sample sample;
  for (const std::uint32_t i : sample_rows(long_enough, 1 + kMostSampledValues / length)) {
    std::vector<double>& values = sample.emplace_back(values_of(history.series[i]));
    values.erase(values.begin(),
                 values.end() - static_cast<std::ptrdiff_t>(std::min(length, values.size())));
    normalise(values);
  }
  return sample;
}

// Each value less the mean of the `window` values around it, which takes out trend and level. Near
// the ends, that mean continues in a straight line.
std::vector<double> without_trend(std::span<const double> values, std::size_t window) {
  std::vector<double> sums = {0};
  std::vector<double> counts = {0};
  for (const double value : values) {
    sums.push_back(sums.back() + (std::isnan(value) ? 0 : value));
    counts.push_back(counts.back() + (std::isnan(value) ? 0 : 1));
  }
  const auto mean_from = [&](std::int64_t start) {
    return (sums[start + window] - sums[start]) / (counts[start + window] - counts[start]);
  };
  const auto last = static_cast<std::int64_t>(values.size() - window);
  const std::int64_t reach = std::min(last, static_cast<std::int64_t>(window));
  std::vector<double> rest(values.size());
  for (std::int64_t t = 0; t < std::ssize(values); ++t) {
    const std::int64_t start = t - static_cast<std::int64_t>(window / 2);
    const std::int64_t inside = std::clamp<std::int64_t>(start, 0, last);
    const std::int64_t further = start < 0 ? reach : last - reach;
    const double slope = start == inside ? 0
                                         : (mean_from(further) - mean_from(inside)) /
                                               static_cast<double>(further - inside);
    rest[t] = values[t] - mean_from(inside) - slope * static_cast<double>(start - inside);
  }
  return rest;
}

// Each value less the mean of those at the same place in a season.
void remove_profile(std::span<double> values, std::size_t season) {
  for (std::size_t place = 0; place < season; ++place) {
    double sum = 0;
    double count = 0;
    for (std::size_t t = place; t < values.size(); t += season) {
      if (std::isnan(values[t])) continue;
      sum += values[t];
      ++count;
    }
    for (std::size_t t = place; t < values.size(); t += season) values[t] -= sum / count;
  }
}

struct Evidence {
  double correlation = 0;
  double pairs = 0;  // How many independent pairs of values it rests on.

  [[nodiscard]] bool reaches(double errors) const {
    return pairs > 3 && correlation > kLeastCorrelation &&
           std::atanh(std::min(correlation, 0.999)) * std::sqrt(pairs - 3) > errors;
  }
};

// The correlation of values with those `lag` before, and the number of such pairs. With `spread`,
// that number is less if a few pairs make up most of the correlation, as they do around a jump.
Evidence autocorrelation(std::span<const double> values, std::size_t lag, bool spread = false) {
  double products = 0, earlier = 0, later = 0, sizes = 0, squares = 0, pairs = 0;
  for (std::size_t t = lag; t < values.size(); ++t) {
    const double product = values[t] * values[t - lag];
    if (std::isnan(product)) continue;
    products += product;
    earlier += values[t - lag] * values[t - lag];
    later += values[t] * values[t];
    sizes += std::abs(product);
    squares += product * product;
    ++pairs;
  }
  // For normal noise, the ratio is 0.4 of the pairs.
  return {products / std::sqrt(earlier * later),
          spread ? std::min(pairs, 3 * sizes * sizes / squares) : pairs};
}

// How much values repeat at this lag, once the trend and a `shorter` season are taken out. Each
// series counts by its length, whatever its scale.
Evidence evidence_for(const Sample& sample, std::size_t lag, std::size_t shorter, bool searching) {
  double at_lag = 0, halfway = 0, before = 0, after = 0, weights = 0, pairs = 0;
  for (const std::vector<double>& values : sample) {
    if (values.size() < lag + 4) continue;
    std::vector<double> rest = without_trend(values, lag);
    remove_profile(rest, shorter);
    // What is left of an exact line is rounding error, which may well repeat.
    if (normalise(rest) <= 1e-9) continue;
    const Evidence own = autocorrelation(rest, lag, searching);
    const auto at = [&](std::size_t other) { return autocorrelation(rest, other).correlation; };
    const std::array others = {at(lag / 2), at(lag - 1), at(lag + 1), at(1)};
    if (std::isnan(own.correlation + others[0] + others[1] + others[2] + others[3])) continue;
    at_lag += own.pairs * own.correlation;
    halfway += own.pairs * others[0];
    before += own.pairs * others[1];
    after += own.pairs * others[2];
    weights += own.pairs;
    // Neighbours that are alike count as fewer pairs, but a smooth season makes them so too.
    const double alike = std::clamp(others[3], 0.0, 0.6);
    pairs += own.pairs * (1 - alike * alike) / (1 + alike * alike);
  }
  // A season is a peak. A smooth curve is as much like itself halfway, and a season of about this
  // length more so at a neighbouring lag.
  if (weights == 0 || std::max(before, after) > at_lag + 0.1 * weights) return {};
  return {(at_lag - std::max(0.0, halfway)) / weights, pairs};
}

// The shortest lag among the multiples of `shorter` that is nearly as good as the best one.
int search(const Sample& sample, int shorter) {
  const auto longest =
      static_cast<int>(std::ranges::max(sample, {}, &std::vector<double>::size).size());
  std::vector<double> correlations(2, -1);  // By multiple, from 0. Lags that show nothing have -1.
  for (int lag = 2 * shorter; lag <= std::min(kLongestSearched, 2 * longest / 5); lag += shorter) {
    const Evidence evidence = evidence_for(sample, lag, shorter, true);
    correlations.push_back(evidence.reaches(kSearchErrors) ? evidence.correlation : -1);
  }
  const double best = std::ranges::max(correlations);
  if (best < 0) return 0;
  auto first = std::ranges::find_if(correlations, [&](double each) { return each >= 0.6 * best; });
  while (first + 1 != correlations.end() && first[1] > first[0]) ++first;
  return static_cast<int>(first - correlations.begin()) * shorter;
}

}  // namespace

Seasons::Seasons(std::span<const int> lengths) {
  if (lengths.size() > 2 || (lengths.size() == 2 && lengths[1] >= kOuterRatio * lengths[0])) {
    outer = lengths.back();
    lengths = lengths.first(lengths.size() - 1);
  }
  if (!lengths.empty()) main = lengths.back();
  if (lengths.size() > 1) inner = lengths.front();
}

std::vector<int> find_seasons(const History& history, const Timeline& timeline, std::int64_t cut,
                              const ValuesOf& values_of) {
  std::vector<int> seasons;
  for (const int length : timeline.calendar_seasons()) {
    const Sample sample =
        sample_of(history, cut, values_of, std::max<std::size_t>(500, 30UL * length));
    if (evidence_for(sample, length, seasons.empty() ? 1 : seasons.back(), false)
            .reaches(kCalendarErrors))
      seasons.push_back(length);
  }
  if (!seasons.empty()) return seasons;
  Sample sample = sample_of(history, cut, values_of, 6UL * kLongestSearched);
  // The search costs as much for each of its lags as one test does.
  while (sample.size() > 1 && sample.size() * sample[0].size() > kMostSampledValues / 4)
    sample.pop_back();
  while (!sample.empty() && seasons.size() < 2) {
    const int length = search(sample, seasons.empty() ? 1 : seasons.back());
    if (length == 0) break;
    seasons.push_back(length);
  }
  return seasons;
}

}  // namespace tabmlp
