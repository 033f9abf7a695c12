#pragma once

#include <cstddef>
#include <span>
#include <vector>

// The numbers behind charts. Gaps (NaN) are left out of each.
namespace tabmlp {

struct Polyline {
  std::vector<double> x, y;

  void add(double at, double value) {
    x.push_back(at);
    y.push_back(value);
  }
};

// Counts in equal bins from `low` to `high`, at the bins' middles; other values join the end bins.
Polyline histogram(std::span<const double> values, double low, double high, std::size_t bins);

// Tukey's: the whiskers reach the furthest values within 1.5 boxes of the box.
struct Box {
  double low, first_quartile, median, third_quartile, high;
};
Box box_of(std::vector<double> values);  // all NaN if there are none

// The share of a number's deviation that lies between classes; for two, the size of Pearson's r.
double correlation_ratio(std::span<const double> values, std::span<const double> classes);

// Whether each y is more than six robust deviations from the least-squares line through x.
std::vector<bool> outliers_from_line(std::span<const double> x, std::span<const double> y);

struct Forecast {
  double probability;
  bool happened;
};

struct ThresholdCurves {
  Polyline roc;               // false and true positive rates
  Polyline precision_recall;  // recall and precision
};
// One point for each distinct chance, from the highest down.
ThresholdCurves threshold_curves(std::vector<Forecast> forecasts);

// The mean chance and the share that came true, in each of ten equal bins that holds any.
Polyline calibration_curve(std::span<const Forecast> forecasts);

}  // namespace tabmlp
