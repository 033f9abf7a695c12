#include "forecast/options.h"

#include <algorithm>
#include <array>
#include <functional>

namespace tabmlp {

bool is_forecast_option(const OptionInfo& info) {
  return info.group == OptionGroup::reading || info.group == OptionGroup::forecast ||
         std::ranges::count(std::array<std::string_view, 4>{"time", "target", "seed", "threads"},
                            info.name) > 0;
}

void check_forecast_options(const Options& options) {
  for (const OptionInfo& info : all_options()) {
    info.check(options);
    if (info.is_set(options) && !is_forecast_option(info))
      fail<UsageError>("{} does not apply to forecasts; remove it", info.flag());
  }
  if (!options.time) fail<UsageError>("name the column of times with --time");
  if (options.target.size() != 1) fail<UsageError>("name the one column to forecast with --target");
  if (!options.horizon) fail<UsageError>("say how many steps to forecast with --horizon");
  const std::vector<int> seasons = options.season.value_or(std::vector<int>());
  if (seasons.size() > 3 ||
      std::ranges::adjacent_find(seasons, std::greater_equal()) != seasons.end())
    fail<UsageError>("--season takes up to three lengths, the shortest first, such as 24,168");
}

}  // namespace tabmlp
