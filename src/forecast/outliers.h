#pragma once

#include <span>
#include <vector>

namespace tabmlp {

// Draws in each value that is far from what was expected, unless the one before it or the one a
// season before was too. One wrong reading then moves no forecast, while a new level is followed
// from its second value on. Each result depends only on the values up to its own.
std::vector<double> without_outliers(std::span<const double> values, int season);

}  // namespace tabmlp
