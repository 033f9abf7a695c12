#pragma once

#include <cmath>
#include <cstdint>
#include <vector>

#include "base/archive.h"
#include "base/named.h"
#include "tabmlp/options.h"

namespace tabmlp {

// A number is taken as it is; a date also gives its place in three cycles.
enum class DatePart { value, year_sin, year_cos, week_sin, week_cos, day_sin, day_cos };
TABMLP_ENUM_NAMES(DatePart, {value, "value"}, {year_sin, "year_sin"}, {year_cos, "year_cos"},
                  {week_sin, "week_sin"}, {week_cos, "week_cos"}, {day_sin, "day_sin"},
                  {day_cos, "day_cos"})

// A cycle's values are rounded, so that one weekday or hour always gives exactly one.
inline constexpr double kCycleSteps = 1e6;
// Far beyond real data, and far enough below the largest float to pass through a network.
inline constexpr double kLargestInput = 1e18;

constexpr bool is_sine(DatePart cycle) { return static_cast<int>(cycle) % 2 == 1; }
constexpr double period_of(DatePart cycle) {  // in seconds
  return 86400 * (cycle <= DatePart::year_cos ? 365.2425 : cycle <= DatePart::week_cos ? 7 : 1);
}
double date_part_of(DatePart date_part, double value);

// Bounds a scaled value at 3, and leaves small ones nearly as they are.
inline double smooth_clip(double u) { return u / std::sqrt(1 + u * u / 9); }

// How one numeric input is made from a column.
struct NumericEncoder {
  int source = 0;  // among the feature columns
  DatePart date_part = DatePart::value;
  double fill = 0;
  double centre = 0;
  double scale = 1;

  // The rest is for tuned presets. Both tables are interpolated between the stops.
  bool flags_missing = false;
  std::vector<double> quantiles{};
  std::vector<float> normal_scores{};
  std::vector<float> positions{};      // whole numbers at the stops that are knots
  std::vector<double> exact_values{};  // sorted; empty unless many values recur

  struct Encoded {
    float x = 0;
    float position = 0;
  };
  [[nodiscard]] Encoded encode(double value) const;  // which is not a gap
  [[nodiscard]] std::int32_t exact_level(double value) const;
  [[nodiscard]] int knots() const { return static_cast<int>(positions.back()) + 1; }
};

// These complete `code` from a column's training values. Gaps are NaN.
void fit_plain(NumericEncoder& encoder, std::vector<double> values, const Options& options);
void fit_tuned(NumericEncoder& encoder, std::vector<double> values);

void fields(Archive& archive, NumericEncoder& encoder);

}  // namespace tabmlp
