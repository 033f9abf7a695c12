#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "tabmlp/context.h"

namespace tabmlp {

// A centre and a spread that outliers do not move.
struct RobustScale {
  double median = kNoValue;
  // The median absolute deviation, scaled to equal a normal distribution's standard deviation.
  // It is zero when most values are the same.
  double deviation = kNoValue;

  // Gaps, as NaN, are left out.
  explicit RobustScale(std::vector<double> values) {
    std::erase_if(values, [](double value) { return std::isnan(value); });
    if (values.empty()) return;
    median = median_of(values);
    for (double& value : values) value = std::abs(value - median);
    deviation = 1.4826 * median_of(values);
  }

  // Never true without a spread, where every other value would be infinitely far.
  [[nodiscard]] bool is_beyond(double value, double z_score) const {
    return deviation > 0 && std::abs(value - median) > z_score * deviation;
  }

 private:
  static double median_of(std::vector<double>& values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::nth_element(values.begin(), middle, values.end());
    if (values.size() % 2 == 1) return *middle;
    return std::midpoint(*std::max_element(values.begin(), middle), *middle);
  }
};

}  // namespace tabmlp
