#include "table/pandas.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <nlohmann/json.hpp>

namespace tabmlp {
namespace {

// The value under a key, or empty. Arrow encodes metadata as a count of pairs, followed by each key
// and value with its length in front.
std::string_view metadata(const ArrowSchema& schema, std::string_view key) {
  const char* at = schema.metadata;
  const auto take_size = [&] {
    std::int32_t size = 0;
    std::memcpy(&size, at, sizeof size);
    at += sizeof size;
    return size;
  };
  const auto take_text = [&] {
    const std::int32_t size = take_size();
    at += size;
    return std::string_view(at - size, size);
  };
  for (std::int32_t pairs = at == nullptr ? 0 : take_size(); pairs > 0; --pairs) {
    const std::string_view name = take_text(), value = take_text();
    if (name == key) return value;
  }
  return {};
}

// A member of the JSON object under a key of the metadata, or null.
nlohmann::json member(const ArrowSchema& schema, std::string_view key, const char* name) {
  const auto object = nlohmann::json::parse(metadata(schema, key), nullptr, false);
  return object.contains(name) ? object.at(name) : nlohmann::json();
}

// Periods of `length` months, in years that end with the month that `anchor` names.
std::optional<PeriodStart> months(int length, std::string_view anchor) {
  constexpr std::string_view kNames = "DEC NOV OCT SEP AUG JUL JUN MAY APR MAR FEB JAN";
  const std::size_t at = kNames.find(anchor);
  if (at == std::string_view::npos) return std::nullopt;
  return PeriodStart{[length, early = static_cast<int>(at / 4)](std::int64_t ordinal) {
    const std::chrono::months since((ordinal * length) - early);
    const std::chrono::sys_days start((std::chrono::year(1970) / 1 + since) / 1);
    return start.time_since_epoch().count();
  }};
}

// Weeks end on the day that `anchor` names. The one of ordinal 1 holds Sunday 4 January 1970.
std::optional<PeriodStart> weeks(std::string_view anchor) {
  const std::size_t at = std::string_view("SUN MON TUE WED THU FRI SAT").find(anchor);
  if (at == std::string_view::npos) return std::nullopt;
  return PeriodStart{[late = static_cast<int>(at / 4)](std::int64_t ordinal) {
    return (7 * ordinal) - 10 + late;
  }};
}

// Business days count from Thursday 1 January 1970, which is three days into its week.
std::int64_t business_day(std::int64_t ordinal) {
  const std::int64_t weekday = (((ordinal + 3) % 5) + 5) % 5;
  return ((ordinal + 3 - weekday) / 5 * 7) + weekday - 3;
}

}  // namespace

std::vector<std::string> index_columns(const ArrowSchema& table) {
  std::vector<std::string> names;
  // A range index is described by an object, and has no column.
  for (const nlohmann::json& level : member(table, "pandas", "index_columns")) {
    if (level.is_string()) names.push_back(level);
  }
  return names;
}

std::optional<std::string> period_frequency(const ArrowSchema& field) {
  if (std::string_view(field.format) != "l" ||
      metadata(field, "ARROW:extension:name") != "pandas.period") {
    return std::nullopt;
  }
  const nlohmann::json frequency = member(field, "ARROW:extension:metadata", "freq");
  return frequency.is_string() ? frequency.get<std::string>() : "";
}

std::optional<PeriodStart> period_start(std::string_view frequency) {
  // Periods of "2M" have the same ordinals as those of "M".
  frequency.remove_prefix(std::min(frequency.find_first_not_of("0123456789"), frequency.size()));
  const std::string_view unit = frequency.substr(0, frequency.find('-'));
  const std::string_view anchor = frequency.substr(std::min(unit.size() + 1, frequency.size()));
  const auto regular = [](std::int64_t length, std::int64_t per_day) {
    return PeriodStart{[=](std::int64_t ordinal) { return ordinal * length; }, per_day};
  };
  // The second name of each pair is that of pandas before 2.2.
  if (unit == "Y" || unit == "A") return months(12, anchor);
  if (unit == "Q") return months(3, anchor);
  if (unit == "M") return months(1, anchor);
  if (unit == "W") return weeks(anchor);
  if (unit == "B") return PeriodStart{business_day};
  if (unit == "D") return regular(1, 1);
  if (unit == "h" || unit == "H") return regular(3600, kSecondsInDay);
  if (unit == "min" || unit == "T") return regular(60, kSecondsInDay);
  if (unit == "s" || unit == "S") return regular(1, kSecondsInDay);
  if (unit == "ms" || unit == "L") return regular(1, kSecondsInDay * 1'000);
  if (unit == "us" || unit == "U") return regular(1, kSecondsInDay * 1'000'000);
  if (unit == "ns" || unit == "N") return regular(1, kSecondsInDay * 1'000'000'000);
  return std::nullopt;
}

}  // namespace tabmlp
