#pragma once

#include <cstddef>
#include <span>
#include <vector>

// Computes the numbers that a report's charts draw: histograms, box plots, ROC curves and the like.
namespace tabmlp {

struct Polyline {
  std::vector<double> x, y;

  void add(double at, double value) {
    x.push_back(at);
    y.push_back(value);
  }
};

// Counts `values` in `bins` equal bins from `low` to `high`. x is each bin's centre and y its
// count. Values outside the range count in the nearest bin, and missing values (NaN) are skipped.
Polyline histogram(std::span<const double> values, double low, double high, std::size_t bins);

// A Tukey box plot. The whiskers, `low` and `high`, end at the furthest values that lie within 1.5
// interquartile ranges of the box.
struct Box {
  double low, first_quartile, median, third_quartile, high;
};
// Skips missing values. If no value is left, every field is NaN.
Box box_of(std::vector<double> values);

// The correlation ratio (eta) of a numeric column with class indices: the square root of the
// fraction of its variance that lies between the classes. For two classes it equals |Pearson's r|.
// Rows where either value is missing are skipped.
double correlation_ratio(std::span<const double> values, std::span<const double> classes);

// Fits a least-squares line, and flags the points whose residual exceeds six robust standard
// deviations. Neither x nor y may have missing values.
std::vector<bool> outliers_from_line(std::span<const double> x, std::span<const double> y);

// The probability that a model gave to an event, such as a row being of some class, and the
// outcome.
struct ClassProbability {
  double probability;
  bool happened;
};

struct ThresholdCurves {
  Polyline roc;               // x is the false positive rate and y the true positive rate.
  Polyline precision_recall;  // x is the recall and y the precision.
};
// After a fixed starting point, each curve has one point for each distinct probability taken as the
// threshold, from the highest down.
ThresholdCurves threshold_curves(std::vector<ClassProbability> rows);

// A reliability diagram over ten equal bins of probability. For each bin that is not empty, x is
// the mean probability and y the fraction of events that happened.
Polyline calibration_curve(std::span<const ClassProbability> rows);

}  // namespace tabmlp
