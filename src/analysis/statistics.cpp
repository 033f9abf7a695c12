#include "analysis/statistics.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/statistics.h"

namespace tabmlp {
namespace {

constexpr std::size_t kCommonest = 5;

// Welford's running mean and sum of squared deviations, which stay accurate even when the spread is
// tiny compared with the mean.
struct Moments {
  double count = 0;
  double mean = 0;
  double squares = 0;

  void add(double value) {
    const double step = value - mean;
    mean += step / ++count;
    squares += step * (value - mean);
  }
};

ColumnStatistics number_statistics(const Values& values) {
  std::vector<double> numbers = sorted_without_missing(values.numbers);
  ColumnStatistics result;
  result.missing = values.rows() - numbers.size();
  if (numbers.empty()) return result;
  Moments moments;
  for (const double number : numbers) moments.add(number);
  result.mean = moments.mean;
  result.deviation = std::sqrt(moments.squares / (moments.count - 1));
  result.min = numbers.front();
  result.median = quantile(numbers, 0.5);
  result.max = numbers.back();
  result.distinct = std::unique(numbers.begin(), numbers.end()) - numbers.begin();
  return result;
}

ColumnStatistics level_statistics(const Values& values) {
  ColumnStatistics result;
  result.distinct = values.keys.size();
  std::vector<std::size_t> counts(result.distinct);
  for (const std::int32_t code : values.codes) ++(code < 0 ? result.missing : counts[code]);
  std::vector<std::size_t> order(counts.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](auto a, auto b) { return counts[a] > counts[b]; });
  order.resize(std::min(order.size(), kCommonest));
  for (const std::size_t code : order) {
    result.commonest.push_back({values.labels[code], counts[code]});
  }
  return result;
}

}  // namespace

ColumnStatistics statistics_of(const Values& values) {
  return values.codes.empty() ? number_statistics(values) : level_statistics(values);
}

std::vector<double> sorted_without_missing(std::vector<double> values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values);
  return values;
}

std::vector<double> as_numbers(const Values& column) {
  std::vector<double> numbers = column.numbers;
  for (const std::int32_t code : column.codes) numbers.push_back(code < 0 ? kNoValue : code);
  return numbers;
}

double correlation(std::span<const double> a, std::span<const double> b) {
  Moments of_a;
  Moments of_b;
  double products = 0;
  for (std::size_t row = 0; row < a.size(); ++row) {
    if (std::isnan(a[row]) || std::isnan(b[row])) continue;
    const double step = a[row] - of_a.mean;
    of_a.add(a[row]);
    of_b.add(b[row]);
    products += step * (b[row] - of_b.mean);
  }
  return products / std::sqrt(of_a.squares) / std::sqrt(of_b.squares);
}

}  // namespace tabmlp
