#include "metrics/tune_decision.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/statistics.h"

namespace tabmlp {
namespace {

constexpr std::size_t kCutOffs = 400;
constexpr double kLeastProbability = 1e-7;

double logistic(double z) { return 1 / (1 + std::exp(-z)); }

// The score of one cut-off after another is a jagged line, whose highest point is mostly luck. So
// each row's log-odds are blurred, as in a kernel density estimate, before the rows are counted.
std::optional<double> best_threshold(Metric metric, const Outcomes& o, std::size_t positive) {
  std::array<std::vector<double>, 2> logits;  // Of the other rows, and of the positive ones.
  std::array<std::vector<double>, 2> weights;
  for (std::size_t row = 0; row < o.actual.size(); ++row) {
    const double p =
        std::clamp(o.predicted[row * o.width + positive], kLeastProbability, 1 - kLeastProbability);
    const std::size_t side = o.actual[row] == static_cast<double>(positive) ? 1 : 0;
    logits[side].push_back(std::log(p / (1 - p)));
    weights[side].push_back(o.weight_of(row));
  }
  if (logits[0].empty() || logits[1].empty()) return std::nullopt;
  const double low = std::min(std::ranges::min(logits[0]), std::ranges::min(logits[1]));
  const double high = std::max(std::ranges::max(logits[0]), std::ranges::max(logits[1]));
  const double step = (high - low) / (kCutOffs - 1);
  if (!(step > 0)) return std::nullopt;

  std::array<std::array<double, kCutOffs>, 2> histograms{};
  for (const std::size_t side : {0, 1}) {
    for (std::size_t i = 0; i < logits[side].size(); ++i)
      histograms[side][std::lround((logits[side][i] - low) / step)] += weights[side][i];
  }
  // This is Silverman's rule of thumb for a logistic kernel, by the count of the rarer side.
  const double deviation = std::min(spread_of(logits[0]).deviation, spread_of(logits[1]).deviation);
  const auto fewer = static_cast<double>(std::min(logits[0].size(), logits[1].size()));
  const double bandwidth = std::max(step / 2, 0.4 * deviation * std::pow(fewer, -0.2));
  std::array<double, 2 * kCutOffs> passing{};  // By a bin's distance from the cut-off.
  for (std::size_t at = 0; at < passing.size(); ++at)
    passing[at] = logistic((static_cast<double>(at) - kCutOffs) * step / bandwidth);

  std::array<double, kCutOffs> scores{};
  for (std::size_t cut_off = 0; cut_off < kCutOffs; ++cut_off) {
    ClassCounts counts(2);
    for (const std::size_t side : {0, 1}) {
      for (std::size_t bin = 0; bin < kCutOffs; ++bin) {
        const double fraction = passing[kCutOffs + bin - cut_off];
        counts.add(side, 1, histograms[side][bin] * fraction);
        counts.add(side, 0, histograms[side][bin] * (1 - fraction));
      }
    }
    scores[cut_off] = counts.score(metric, 1);
  }
  // Where a gap parts the classes, a whole range of cut-offs ties. Its middle is the safest.
  const auto is_best = [top = std::ranges::max(scores)](double score) {
    return score > top - 1e-9;
  };
  const auto first = std::ranges::find_if(scores, is_best);
  const auto middle = first + (std::find_if_not(first, scores.end(), is_best) - first) / 2;
  return logistic(low + step * static_cast<double>(middle - scores.begin()));
}

// Tries costs that are a power of each class's frequency. The power 0 gives the likeliest class,
// and -1 is best for balanced accuracy. One number is all that a few rare rows can choose reliably.
std::vector<double> best_costs(Metric metric, Outcomes o) {
  std::vector<double> totals(o.width);
  for (std::size_t row = 0; row < o.actual.size(); ++row)
    totals[static_cast<std::size_t>(o.actual[row])] += o.weight_of(row);
  const double commonest = std::ranges::max(totals);
  std::vector<double> best;
  double best_score = MetricAccumulator(o, metric).score(metric);
  for (const double power : {-0.25, -0.5, -0.75, -1.0}) {
    o.decision.costs.clear();
    for (const double total : totals)
      o.decision.costs.push_back(total > 0 ? std::pow(total / commonest, power) : 1);
    const double score = MetricAccumulator(o, metric).score(metric);
    if (!(score > best_score)) continue;
    best_score = score;
    best = o.decision.costs;
  }
  return best;
}

}  // namespace

Decision tune_decision(Metric metric, const Outcomes& outcomes) {
  Decision decision = outcomes.decision;
  if (!is_tunable(metric, decision)) return decision;
  const auto positive = decision.positive_of(outcomes.width);
  if (positive && (outcomes.width == 2 || metric == Metric::f1)) {
    decision.threshold = best_threshold(metric, outcomes, *positive);
  } else {
    decision.costs = best_costs(metric, outcomes);
  }
  return decision;
}

}  // namespace tabmlp
