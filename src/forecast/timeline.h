#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/archive.h"
#include "base/display.h"

// Numbers the regular times of a history as consecutive periods, so that the rest of forecasting
// needs no calendar. A time is a plain number, or a date in seconds since 1970.
namespace tabmlp {

inline constexpr double kSecondsPerYear = 365.2425 * kSecondsPerDay;
// A time within this fraction of a step from its period's is a late or early reading of that
// period.
inline constexpr double kStepTolerance = 0.2;

// Where in its step one series' times fall. Weekly series may fall on different weekdays.
struct Anchor {
  enum class Day { numbered, last, first_business, last_business };

  double offset = 0;  // From a multiple of the step or, under a step of months, from midnight.
  int month = 0;      // From a multiple of the step, as 2 is for quarters that are dated March.
  Day day = Day::numbered;
  int day_number = 1;
};

struct Timeline {
  enum class Unit { number, second, month };

  Unit unit = Unit::number;
  double step = 1;
  // Steps that never have a row, such as nights and weekends, are no periods. These list the
  // others: the steps of a day from midnight, and the days of a week from Monday. Both are empty
  // unless the step divides a day.
  std::vector<int> open_steps{}, open_days{};

  // `times` are one series' own, in ascending order.
  [[nodiscard]] Anchor anchor_of(std::span<const double> times) const;
  // The nearest period, or nothing if the nearest step is not open.
  [[nodiscard]] std::optional<std::int64_t> period_of(double time, const Anchor& anchor) const;
  [[nodiscard]] double time_of(std::int64_t period, const Anchor& anchor) const;
  // Whether a time is too far from its period's to be a late or early reading of it.
  [[nodiscard]] bool is_between_steps(double time, const Anchor& anchor) const;
  // Whether daylight saving may skip or repeat this step. Nearly all clocks change by an hour,
  // early on a Sunday.
  [[nodiscard]] bool may_be_clock_change(double time) const;

  [[nodiscard]] bool has_dates() const { return unit != Unit::number; }
  // The mean length of a step, in seconds if it is one of dates.
  [[nodiscard]] double length() const;
  // Those of a day, a week and a year that hold several periods, as numbers of periods.
  [[nodiscard]] std::vector<int> calendar_seasons() const;
  [[nodiscard]] std::string description() const;
  // A date in ISO 8601, with its time of day unless that is midnight and steps are days or longer.
  [[nodiscard]] std::string text_of(double time) const;
};
TABMLP_ENUM_NAMES(Timeline::Unit, {number, "number"}, {second, "second"}, {month, "month"})

// The day of the week, from 0 for Monday.
int weekday_of(double seconds);
int day_of_month(double seconds);

void fields(Archive& archive, Timeline& timeline);

}  // namespace tabmlp
