#include "schema/date_format.h"

// GCC 12 sees an uninitialised value, wrongly, inside date::from_stream.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <date/date.h>

#include <algorithm>
#include <array>
#include <locale>
#include <sstream>
#include <utility>

#include "table/cells.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

// The directives that give each part of a date.
constexpr std::string_view kYear = "YyGgFDcx";
constexpr std::string_view kMonth = "mbBhjUVWFDcx";
constexpr std::string_view kDay = "dejUVWFDcx";
constexpr std::string_view kHour = "HITRrXc";
constexpr std::string_view kOthers = "CaAuwMSfpzZnt%";

constexpr double kLatestUnixTime = 1e11;  // larger counts are of milliseconds

}  // namespace

struct DateFormat::Fields {
  date::year_month_day day;
  std::chrono::microseconds time;  // since the day's start in UTC
  std::optional<int> offset;
};

DateFormat::DateFormat(std::string format) : format_(std::move(format)) {
  std::string pattern;
  std::size_t offset_at = std::string::npos;
  for (std::size_t at = 0; at < format_.size(); ++at) {
    if (format_[at] != '%') {
      pattern += format_[at];
      continue;
    }
    // Flags such as that of %-d only tell how to pad, and reading takes any padding.
    const std::size_t start = std::min(format_.find_first_not_of("-#:", at + 1), format_.size());
    at = std::min(format_.find_first_not_of("0123456789EO", start), format_.size());
    directives_ += at < format_.size() ? format_[at] : ' ';
    const bool after_seconds =
        pattern.size() >= 3 && pattern.compare(pattern.size() - 3, 2, "%S") == 0;
    if (directives_.back() == 'f' && after_seconds) {
      // The library's %S takes the fraction as well.
      before_fraction_ = pattern.back();
      pattern.pop_back();
    } else if (directives_.back() == 'z') {
      offset_at = pattern.size();
    } else {
      pattern += '%' + format_.substr(start, at + 1 - start);
    }
  }
  if (lacks_weekday()) pattern += " %u";
  if (offset_at == std::string::npos) {
    patterns_ = {pattern};
    return;
  }
  for (const char* offset : {"%z", "%Ez", "Z"}) {
    patterns_.push_back(std::string(pattern).insert(offset_at, offset));
  }
}

bool DateFormat::has(std::string_view any_of) const {
  return directives_.find_first_of(any_of) != std::string::npos;
}

bool DateFormat::lacks_weekday() const { return has("UVW") && !has("aAuwdej"); }

void DateFormat::check() const {
  if (empty() || is_unix_time()) return;
  const auto refuse = [&](const std::string& reason) {
    fail<UsageError>("--date-format {} {}", quote(format_), reason);
  };
  if (has("s")) refuse("has more than %s, which must stand alone");
  for (const char directive : directives_) {
    const auto lists = [&](std::string_view known) {
      return known.find(directive) != std::string_view::npos;
    };
    if (std::ranges::none_of(std::array{kYear, kMonth, kDay, kHour, kOthers}, lists)) {
      refuse(fmt::format("has the unknown directive {}", quote(std::string{'%', directive})));
    }
  }
  if (has("f") && before_fraction_ == 0) refuse("must have %f after the seconds, as in %S.%f");
  if (!has(kYear) && (has(kMonth) || has(kDay) || !has(kHour))) {
    refuse("needs a year, as in %d/%m/%Y, or must be a time of day, as %H:%M is");
  }
}

DateOrder DateFormat::order() const {
  if (directives_.starts_with('d') && format_.starts_with('%')) return DateOrder::day_first;
  if (directives_.starts_with('m') && format_.starts_with('%')) return DateOrder::month_first;
  return DateOrder::unknown;
}

std::optional<DateFormat::Fields> DateFormat::parse(std::string text) const {
  if (text.size() > kLongestDate || !has_digit(text)) return std::nullopt;
  if (before_fraction_ != 0 && before_fraction_ != '.') {
    if (const std::size_t at = text.rfind(before_fraction_); at < text.size()) text[at] = '.';
  }
  if (lacks_weekday()) text += has("U") ? " 7" : " 1";
  for (const std::string& pattern : patterns_) {
    std::istringstream stream(text);
    stream.imbue(std::locale::classic());
    date::fields<std::chrono::nanoseconds> fields;
    fields.has_tod = true;
    std::string zone;
    std::chrono::minutes offset{};
    date::from_stream(stream, pattern.c_str(), fields, &zone, &offset);
    if (stream.fail() || stream.peek() != std::istringstream::traits_type::eof() ||
        !fields.tod.in_conventional_range()) {
      continue;
    }
    const bool has_offset = has("z") || zone == "UTC" || zone == "GMT";
    return Fields{fields.ymd,
                  std::chrono::round<std::chrono::microseconds>(fields.tod.to_duration()) - offset,
                  has_offset ? std::optional<int>(60 * offset.count()) : std::nullopt};
  }
  return std::nullopt;
}

std::optional<Timestamp> DateFormat::date(const std::string& text, int first_year) const {
  if (is_unix_time()) {
    const Cell number = plain_number(text);
    if (number.is_word() || std::abs(number.value) > kLatestUnixTime) return std::nullopt;
    return Timestamp{number.value, number.value, false, 0};
  }
  const std::optional<Fields> fields = has(kYear) ? parse(text) : std::nullopt;
  if (!fields || !fields->day.year().ok()) return std::nullopt;
  const bool short_year = has("yDx") && !has("YC");
  const int year = static_cast<int>(fields->day.year());
  const date::year_month_day day(date::year(short_year ? full_year(year, first_year) : year),
                                 has(kMonth) ? fields->day.month() : date::January,
                                 has(kDay) ? fields->day.day() : date::day(1));
  if (!day.ok() || (is_year() && (year < 1000 || year >= 3000))) return std::nullopt;
  const auto since_1970 = (date::sys_days(day) + fields->time).time_since_epoch();
  const double seconds = static_cast<double>(since_1970.count()) / 1e6;
  return Timestamp{seconds, seconds, short_year, fields->offset};
}

std::optional<double> DateFormat::time_of_day(const std::string& text) const {
  const std::optional<Fields> fields = has(kHour) && !has(kYear) ? parse(text) : std::nullopt;
  if (!fields) return std::nullopt;
  const auto time = (fields->time + date::days(1)) % date::days(1);
  return static_cast<double>(time.count()) / 1e6;
}

}  // namespace tabmlp
