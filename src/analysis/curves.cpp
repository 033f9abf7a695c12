#include "analysis/curves.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "analysis/statistics.h"
#include "base/statistics.h"

namespace tabmlp {

Polyline histogram(std::span<const double> values, double low, double high, std::size_t bins) {
  const auto count = static_cast<double>(bins);
  // Dividing before subtracting avoids overflow when the ends are near the largest double.
  const double width = high / count - low / count;
  Polyline bars;
  for (std::size_t bin = 0; bin < bins; ++bin)
    bars.add(low + (static_cast<double>(bin) + 0.5) * width, 0);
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
  std::map<double, std::pair<double, double>> totals;  // for each class: its row count and its sum
  const auto is_complete = [&](std::size_t row) {
    return !std::isnan(values[row]) && !std::isnan(classes[row]);
  };
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (!is_complete(row)) continue;
    auto& [rows, sum] = totals[classes[row]];
    ++rows;
    sum += values[row];
  }
  // Eta is the Pearson correlation between each value and the mean of its class.
  std::vector<double> means(values.size(), kNoValue);
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (is_complete(row)) means[row] = totals[classes[row]].second / totals[classes[row]].first;
  }
  return correlation(values, means);
}

std::vector<bool> outliers_from_line(std::span<const double> x, std::span<const double> y) {
  const Spread of_x = spread_of(x);
  const Spread of_y = spread_of(y);
  const double slope = correlation(x, y) * of_y.deviation / of_x.deviation;
  std::vector<double> residuals;
  for (std::size_t i = 0; i < x.size(); ++i)
    residuals.push_back(std::abs(y[i] - of_y.mean - slope * (x[i] - of_x.mean)));
  const std::vector<double> sorted = sorted_without_missing(residuals);
  // For normal noise, 1.4826 times the median absolute residual estimates the standard deviation.
  const double limit = sorted.empty() ? 0 : 6 * 1.4826 * quantile(sorted, 0.5);
  std::vector<bool> outliers;
  for (const double residual : residuals) outliers.push_back(limit > 0 && residual > limit);
  return outliers;
}

ThresholdCurves threshold_curves(std::vector<ClassProbability> rows) {
  std::ranges::sort(rows, std::greater(), &ClassProbability::probability);
  const auto positives =
      static_cast<double>(std::ranges::count(rows, true, &ClassProbability::happened));
  const double negatives = static_cast<double>(rows.size()) - positives;
  ThresholdCurves curves{{{0}, {0}}, {{0}, {1}}};
  double true_positives = 0;
  double false_positives = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    ++(rows[i].happened ? true_positives : false_positives);
    if (i + 1 < rows.size() && rows[i + 1].probability == rows[i].probability) continue;
    curves.roc.add(false_positives / negatives, true_positives / positives);
    curves.precision_recall.add(true_positives / positives,
                                true_positives / (true_positives + false_positives));
  }
  return curves;
}

Polyline calibration_curve(std::span<const ClassProbability> rows) {
  struct Bin {
    double count = 0, probability = 0, happened = 0;
  };
  std::array<Bin, 10> bins{};
  for (const auto& [probability, happened] : rows) {
    Bin& bin =
        bins[static_cast<std::size_t>(std::clamp(std::ceil(probability * 10) - 1, 0.0, 9.0))];
    bin = {bin.count + 1, bin.probability + probability, bin.happened + (happened ? 1 : 0)};
  }
  Polyline curve;
  for (const Bin& bin : bins) {
    if (bin.count > 0) curve.add(bin.probability / bin.count, bin.happened / bin.count);
  }
  return curve;
}

}  // namespace tabmlp
