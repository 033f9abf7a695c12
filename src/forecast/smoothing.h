#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "forecast/seasons.h"

// Exponential smoothing. Some dozens of Holt-Winters smoothers with fixed gains follow each series,
// and are averaged by how well each has forecast it so far. Nothing is fitted, so a forecast
// depends only on the values before its origin, and a new history needs no training.
namespace tabmlp {

// A forecast of one series, `step` periods after the last value that it may see.
struct Lead {
  std::int64_t origin = 0;  // The index of that value.
  int step = 1;

  [[nodiscard]] std::int64_t target() const { return origin + step; }
  // The latest index up to the origin that has the target's place in a season.
  [[nodiscard]] std::int64_t same_place(std::int64_t season) const {
    return target() - season * ((step + season - 1) / season);
  }
};

// The smoothers are averaged in these groups too, for the network to weigh.
enum class SmootherGroup { unseasonal, inner, flat, trending, slow, quick };
inline constexpr std::size_t kSmootherGroups = 6;

struct Smoothed {
  double forecast = 0;
  double scale =
      0;  // The usual size of its errors up to the origin. It is 0 for a constant series.
  double level = 0;                              // The usual size of the values.
  double tried = 0;                              // About how many recent values the scale rests on.
  std::array<double, kSmootherGroups> groups{};  // NaN for a group that has no smoother.
};

// There are some `leads`, in order of origin. Smoothers are judged by their errors up to `horizon`
// steps ahead.
std::vector<Smoothed> smooth(std::span<const double> values, std::span<const Lead> leads,
                             const Seasons& seasons, int horizon);

// The index of the first value below zero, or the number of values if there is none.
std::int64_t first_negative(std::span<const double> values);

}  // namespace tabmlp
