#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "schema/values.h"
#include "tabmlp/context.h"

// Descriptive statistics of single columns, and the correlation between two.
namespace tabmlp {

// A level is one of the distinct values of a column that is not numeric.
struct LevelCount {
  std::string label;
  std::size_t rows = 0;
};

struct ColumnStatistics {
  std::size_t missing = 0;
  std::size_t distinct = 0;

  // These are set for numeric columns, and for dates as seconds since 1970.
  double mean = kNoValue;
  double deviation = kNoValue;  // the sample standard deviation
  double min = kNoValue;
  double median = kNoValue;
  double max = kNoValue;

  // This is set for all other columns: up to five levels, the most frequent first.
  std::vector<LevelCount> commonest;
};

ColumnStatistics statistics_of(const Values& values);

std::vector<double> sorted_without_missing(std::vector<double> values);

// Returns a column's numbers or, if it has levels, each row's level code. Missing values are NaN.
std::vector<double> as_numbers(const Values& column);

// Pearson's r over the rows where neither value is missing. It is NaN if either is constant there.
double correlation(std::span<const double> a, std::span<const double> b);

}  // namespace tabmlp
