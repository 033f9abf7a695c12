#include "analysis/curves.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "analysis/statistics.h"
#include "base/statistics.h"

namespace tabmlp {
namespace {

std::vector<double> sorted_without_missing(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values);
  return values;
}

}  // namespace

Polyline histogram(std::span<const double> values, double low, double high, std::size_t bins) {
  const auto count = static_cast<double>(bins);
  const double width = high / count - low / count;
  Polyline bars{{}, std::vector<double>(bins)};
  for (std::size_t bin = 0; bin < bins; ++bin)
    bars.x.push_back(low + (static_cast<double>(bin) + 0.5) * width);
  for (const double value : values) {
    if (std::isnan(value)) continue;
    const double place = width > 0 ? (value - low) / width : 0;
    ++bars.y[static_cast<std::size_t>(std::clamp(place, 0.0, count - 1))];
  }
  return bars;
}

Box box_of(std::vector<double> values) {
  values = sorted_without_missing(std::move(values));
  if (values.empty()) return {kNoValue, kNoValue, kNoValue, kNoValue, kNoValue};
  const double first = quantile(values, 0.25);
  const double third = quantile(values, 0.75);
  const double reach = 1.5 * (third - first);
  return {std::min(first, *std::ranges::lower_bound(values, first - reach)), first,
          quantile(values, 0.5), third,
          std::max(third, std::ranges::upper_bound(values, third + reach)[-1])};
}

double correlation_ratio(std::span<const double> values, std::span<const double> classes) {
  std::map<double, std::pair<double, double>> totals;  // of each class: rows, and the sum
  const auto counts = [&](std::size_t row) {
    return !std::isnan(values[row]) && !std::isnan(classes[row]);
  };
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (!counts(row)) continue;
    auto& [rows, sum] = totals[classes[row]];
    ++rows;
    sum += values[row];
  }
  std::vector<double> means(values.size(), kNoValue);
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (counts(row)) means[row] = totals[classes[row]].second / totals[classes[row]].first;
  }
  return correlation(values, means);
}

std::vector<bool> outliers_from_line(std::span<const double> x, std::span<const double> y) {
  const Spread across = spread_of(x);
  const Spread up = spread_of(y);
  const double derivative = correlation(x, y) * up.deviation / across.deviation;
  std::vector<double> misses;
  for (std::size_t i = 0; i < x.size(); ++i)
    misses.push_back(std::abs(y[i] - up.mean - derivative * (x[i] - across.mean)));
  const std::vector<double> sorted = sorted_without_missing(misses);
  const double limit = sorted.empty() ? 0 : 6 * 1.4826 * quantile(sorted, 0.5);
  std::vector<bool> outliers;
  for (const double miss : misses) outliers.push_back(limit > 0 && miss > limit);
  return outliers;
}

ThresholdCurves threshold_curves(std::vector<Guess> guesses) {
  std::ranges::sort(guesses, std::greater(), &Guess::chance);
  const auto positives = static_cast<double>(std::ranges::count(guesses, true, &Guess::right));
  const double negatives = static_cast<double>(guesses.size()) - positives;
  ThresholdCurves curves{{{0}, {0}}, {{0}, {1}}};
  double hits = 0;
  double misses = 0;
  for (std::size_t i = 0; i < guesses.size(); ++i) {
    ++(guesses[i].right ? hits : misses);
    if (i + 1 < guesses.size() && guesses[i + 1].chance == guesses[i].chance) continue;
    curves.roc.x.push_back(misses / negatives);
    curves.roc.y.push_back(hits / positives);
    curves.precision_recall.x.push_back(hits / positives);
    curves.precision_recall.y.push_back(hits / (hits + misses));
  }
  return curves;
}

Polyline calibration_curve(std::span<const Guess> guesses) {
  struct Bin {
    double count = 0, chance = 0, right = 0;
  };
  std::array<Bin, 10> bins{};
  for (const auto& [chance, right] : guesses) {
    Bin& bin = bins[static_cast<std::size_t>(std::clamp(std::ceil(chance * 10) - 1, 0.0, 9.0))];
    bin = {bin.count + 1, bin.chance + chance, bin.right + (right ? 1 : 0)};
  }
  Polyline curve;
  for (const Bin& bin : bins) {
    if (bin.count == 0) continue;
    curve.x.push_back(bin.chance / bin.count);
    curve.y.push_back(bin.right / bin.count);
  }
  return curve;
}

}  // namespace tabmlp
