#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "schema/values.h"
#include "tabmlp/context.h"

namespace tabmlp {

struct LevelCount {
  std::string label;
  std::size_t rows = 0;
};

struct ColumnStatistics {
  std::size_t missing = 0;
  std::size_t distinct = 0;

  // Of numbers, and of dates as seconds since 1970.
  double mean = kNoValue;
  double deviation = kNoValue;  // the sample standard deviation
  double min = kNoValue;
  double median = kNoValue;
  double max = kNoValue;

  std::vector<LevelCount> commonest;  // of other columns: up to five values, in falling order
};

ColumnStatistics statistics_of(const Values& values);

std::vector<double> sorted_without_missing(std::vector<double> values);

// Returns a column's numbers or, if it has levels, each row's level code. Missing values are NaN.
std::vector<double> as_numbers(const Values& column);

// Pearson's, over the rows where neither is a gap; NaN if either is constant there.
double correlation(std::span<const double> a, std::span<const double> b);

}  // namespace tabmlp
