#pragma once

#include <optional>
#include <span>
#include <vector>

#include "forecast/timeline.h"

// Finds the step of a history from its times.
namespace tabmlp {

// `times` has the distinct times of each series in ascending order, and some series has two. The
// result is empty if no step fits nearly all of them.
std::optional<Timeline> find_timeline(std::span<const std::vector<double>> times, bool dates);

// The median of the gaps between a series' successive times.
double usual_gap(std::span<const std::vector<double>> times);

}  // namespace tabmlp
