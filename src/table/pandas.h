#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "table/arrow_abi.h"

// Reads what pandas records in the metadata of an Arrow schema: its index and its periods.
namespace tabmlp {

inline constexpr std::int64_t kSecondsInDay = 86'400;

// The names of the columns that hold a frame's index.
std::vector<std::string> index_columns(const ArrowSchema& table);

// The frequency of a column of periods, such as "M" or "Q-DEC"; nothing for any other column.
std::optional<std::string> period_frequency(const ArrowSchema& field);

// pandas stores a period as an ordinal, which counts periods since 1970. This converts an ordinal
// to the time at which its period starts, in ticks of which a day has `per_day`.
struct PeriodStart {
  std::function<std::int64_t(std::int64_t ordinal)> ticks;  // since 1970
  std::int64_t per_day = 1;
};
std::optional<PeriodStart> period_start(std::string_view frequency);

}  // namespace tabmlp
