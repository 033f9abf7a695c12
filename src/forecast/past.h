#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

#include "base/statistics.h"
#include "tabmlp/context.h"

namespace tabmlp {

// It ignores missing values, and reorders the others.
inline double median_of(std::vector<double>& values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values);
  return values.empty() ? kNoValue : quantile(values, 0.5);
}

// Reads a series up to an origin. Anything later, or before its start, is a missing value.
class Past {
 public:
  // It can serve origins from `first` to `last`, and look `reach` periods back from them.
  Past(std::span<const double> values, std::int64_t first, std::int64_t last, std::int64_t reach)
      : values_(values), start_(std::max<std::int64_t>(0, first - reach)) {
    for (const double value : values.first(last + 1).subspan(start_)) {
      sums_.push_back(sums_.back() + (std::isnan(value) ? 0 : value));
      counts_.push_back(counts_.back() + (std::isnan(value) ? 0 : 1));
    }
  }

  std::int64_t origin = 0;

  double operator[](std::int64_t index) const {
    return index < 0 || index > origin ? kNoValue : values_[index];
  }

  // The mean of the `count` periods that end with `last`.
  [[nodiscard]] double mean(std::int64_t last, std::int64_t count) const {
    const std::int64_t end = std::clamp(last + 1, start_, origin + 1) - start_;
    const std::int64_t begin = std::clamp(last + 1 - count, start_, origin + 1) - start_;
    return (sums_[end] - sums_[begin]) / (counts_[end] - counts_[begin]);
  }

  // The median of the values at `last` and at each of up to `count` seasons before it.
  [[nodiscard]] double median(std::int64_t last, int season, int count) const {
    found_.clear();
    for (std::int64_t back = 0; back < count; ++back)
      found_.push_back((*this)[last - back * season]);
    return median_of(found_);
  }

 private:
  std::span<const double> values_;
  std::int64_t start_;
  std::vector<double> sums_{0}, counts_{0};
  mutable std::vector<double> found_;
};

}  // namespace tabmlp
