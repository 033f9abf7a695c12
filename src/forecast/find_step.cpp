#include "forecast/find_step.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/statistics.h"

namespace tabmlp {
namespace {

using Times = std::span<const std::vector<double>>;

constexpr double kMostBetweenSteps = 0.05;  // As a fraction of all times.
// A weekday or a time of day is closed if it has under this fraction of the busiest one's rows.
constexpr double kClosedFraction = 0.1;

// In ascending order.
std::vector<double> gaps_of(Times times) {
  std::vector<double> gaps;
  for (const std::vector<double>& own : times) {
    for (std::size_t i = 1; i < own.size(); ++i) gaps.push_back(own[i] - own[i - 1]);
  }
  std::ranges::sort(gaps);
  return gaps;
}

double commonest_gap(std::span<const double> gaps) {
  std::span<const double> longest;
  while (!gaps.empty()) {
    const std::span run(gaps.begin(), std::ranges::upper_bound(gaps, gaps.front()));
    if (run.size() > longest.size()) longest = run;
    gaps = gaps.subspan(run.size());
  }
  return longest.front();
}

// For readings that come a little early or late: the round step that is nearest to their gap.
double round_step(double seconds) {
  constexpr auto kSteps = std::to_array<double>(
      {1,   2,    5,    10,   15,   20,     30,     60,     120,    180,    300,    600,
       900, 1200, 1800, 3600, 7200, 10'800, 14'400, 21'600, 28'800, 43'200, 86'400, 604'800});
  return std::ranges::min(kSteps, {},
                          [&](double step) { return std::abs(std::log(step / seconds)); });
}

// For numbers that were rounded, as 1949.083 is: the mean of the gaps that are near the median.
double mean_step(std::span<const double> gaps, double median) {
  return spread_of({std::ranges::lower_bound(gaps, 0.8 * median),
                    std::ranges::upper_bound(gaps, 1.2 * median)})
      .mean;
}

// The steps to try, the likeliest first.
std::vector<Timeline> candidates(std::span<const double> gaps, bool dates) {
  const double median = gaps[(gaps.size() - 1) / 2];
  const double commonest = commonest_gap(gaps);
  const double months = median / Timeline{Timeline::Unit::month}.length();
  // Months differ in length, so many gaps of one length are of days, as in a step of four weeks.
  const bool equal_gaps = months < 11 && gaps.size() >= 4 &&
                          10 * std::ranges::count(gaps, commonest) >= 9 * std::ssize(gaps);
  std::vector<Timeline> steps;
  if (dates && months > 0.9 && !equal_gaps)
    steps = {{Timeline::Unit::month, std::round(months)}, {Timeline::Unit::month, 1}};

  const Timeline::Unit unit = dates ? Timeline::Unit::second : Timeline::Unit::number;
  const bool whole =
      std::ranges::all_of(gaps, [](double gap) { return gap == std::round(gap) && gap < 1e18; });
  const std::ptrdiff_t count = std::ranges::count(gaps, commonest);
  const bool repeats = count > 1 && 3 * count >= std::ssize(gaps);
  if (whole && repeats) steps.push_back({unit, commonest});
  const double mean = mean_step(gaps, median);
  steps.push_back({unit, dates ? round_step(median) : whole ? std::round(mean) : mean});
  if (!whole) return steps;
  std::int64_t divisor = 0;
  for (const double gap : gaps) divisor = std::gcd(divisor, std::llround(gap));
  // Rows on Mondays, Wednesdays and Fridays have a step that is none of their gaps.
  if (10 * static_cast<double>(divisor) >= median)
    steps.insert(dates ? steps.end() : steps.end() - 1, {unit, static_cast<double>(divisor)});
  return steps;
}

bool fits(const Timeline& timeline, Times times) {
  double all = 0;
  double misfits = 0;
  for (const std::vector<double>& own : times) {
    const Anchor anchor = timeline.anchor_of(own);
    for (std::size_t i = 0; i < own.size(); ++i) {
      const bool crowded = i > 0 && own[i] - own[i - 1] < 0.5 * timeline.length();
      misfits += crowded || timeline.is_between_steps(own[i], anchor) ? 1 : 0;
    }
    all += static_cast<double>(own.size());
  }
  return misfits <= kMostBetweenSteps * all;
}

// `counts` are the rows of each step of a cycle, such as a week. All are open unless the busiest
// has `fewest` rows, and the open ones are so seldom missing that the others cannot be absent by
// chance.
std::vector<int> open_among(const std::vector<double>& counts, double fewest) {
  const double busiest = std::ranges::max(counts);
  std::vector<int> open;
  double rows = 0;
  for (int i = 0; i < std::ssize(counts); ++i) {
    if (counts[i] <= kClosedFraction * busiest) continue;
    open.push_back(i);
    rows += counts[i];
  }
  const double missing = 1 - rows / (busiest * static_cast<double>(open.size()));
  const auto closed = static_cast<double>(counts.size() - open.size());
  const double by_chance =
      std::pow(missing, (1 - kClosedFraction) * busiest) * static_cast<double>(counts.size());
  if (busiest >= fewest && by_chance < 0.05 * closed) return open;
  open.resize(counts.size());
  std::iota(open.begin(), open.end(), 0);
  return open;
}

void find_open_steps(Timeline& timeline, Times times) {
  // Each step counts once, so that many series over a short time do not pass for a long history.
  std::vector<double> starts;
  for (const std::vector<double>& own : times) {
    const Anchor anchor = timeline.anchor_of(own);
    for (const double time : own)
      starts.push_back(timeline.time_of(timeline.period_of(time, anchor).value(), {}));
  }
  sort_unique(starts);
  std::vector<double> by_step(std::llround(kSecondsPerDay / timeline.step));
  std::vector<double> by_day(7);
  double latest_day = -HUGE_VAL;
  for (const double start : starts) {
    const double day = kSecondsPerDay * std::floor(start / kSecondsPerDay);
    ++by_step[std::llround((start - day) / timeline.step)];
    if (std::exchange(latest_day, day) != day) ++by_day[weekday_of(day)];
  }
  timeline.open_steps = open_among(by_step, 3);
  // One empty weekend is enough, since that pattern is so common.
  const bool spans_weekend = starts.back() - starts.front() >= 7 * kSecondsPerDay;
  const bool business =
      spans_weekend && by_day[5] + by_day[6] == 0 && std::ranges::count(by_day, 0) == 2;
  timeline.open_days = business ? std::vector{0, 1, 2, 3, 4} : open_among(by_day, 4);
}

}  // namespace

std::optional<Timeline> find_timeline(Times times, bool dates) {
  for (Timeline& timeline : candidates(gaps_of(times), dates)) {
    if (!fits(timeline, times)) continue;
    if (timeline.unit == Timeline::Unit::second && std::fmod(kSecondsPerDay, timeline.step) == 0)
      find_open_steps(timeline, times);
    return timeline;
  }
  return std::nullopt;
}

double usual_gap(Times times) {
  const std::vector<double> gaps = gaps_of(times);
  return gaps[(gaps.size() - 1) / 2];
}

}  // namespace tabmlp
