#pragma once

#include <optional>
#include <string>
#include <vector>

#include "schema/calendar.h"
#include "schema/schema.h"

// Parses dates and times of day with the format that the user gave in --date-format.
namespace tabmlp {

// The notation is that of strptime. An empty format matches nothing.
class DateFormat {
 public:
  explicit DateFormat(std::string format);

  // Throws unless it describes a date or a time of day in directives that are understood.
  void check() const;

  [[nodiscard]] bool empty() const { return format_.empty(); }
  [[nodiscard]] bool is_unix_time() const { return format_ == "%s" || format_ == "%s.%f"; }
  [[nodiscard]] bool is_year() const { return format_ == "%Y"; }
  // The order of day and month in a format such as %d/%m/%Y. It also applies to cells that do not
  // match the format exactly.
  [[nodiscard]] DateOrder order() const;

  // A format without a day or a month gives the first day or month.
  [[nodiscard]] std::optional<Timestamp> date(const std::string& text, int first_year) const;
  // Seconds after midnight, if the format has no date in it.
  [[nodiscard]] std::optional<double> time_of_day(const std::string& text) const;

 private:
  struct Fields;

  [[nodiscard]] bool has(std::string_view any_of) const;
  [[nodiscard]] bool lacks_weekday() const;  // It names a week, which then means its first day.
  [[nodiscard]] std::optional<Fields> parse(std::string text) const;

  std::string format_;
  std::string directives_;             // the letters that follow each %
  std::vector<std::string> patterns_;  // its variants, in the notation of date::from_stream
  char before_fraction_ = 0;           // what stands between %S and %f
};

}  // namespace tabmlp
