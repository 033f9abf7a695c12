#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

#include "forecast/history_format.h"

// Turns a table of history into series with one value for each period.
namespace tabmlp {

struct Series {
  std::vector<std::string> key{};  // Its cell in each series column, normalised.
  std::size_t row = 0;             // One of its rows in the table.
  Anchor anchor{};
  int utc_offset = 0;            // That of its latest time, in seconds.
  std::int64_t first = 0;        // The period of its first value.
  std::vector<double> values{};  // One for each period from then on. NaN is a missing value.
  // [known column][period from `first` on]. A category is its index in History::levels, or NaN.
  // These go on past the values once the future has been added.
  std::vector<std::vector<double>> known{};

  [[nodiscard]] std::int64_t end() const { return first + std::ssize(values); }
};

struct History {
  std::vector<Series> series;                    // In the order of their keys.
  std::vector<std::vector<std::string>> levels;  // [known column][level], and empty for numbers.

  // It is empty for a missing value.
  [[nodiscard]] std::string level(std::size_t column, double index) const {
    return std::isnan(index) ? "" : levels[column][static_cast<std::size_t>(index)];
  }
};

// A series' values before the period `cut`.
inline std::span<const double> values_before(const Series& series, std::int64_t cut) {
  return std::span(series.values).first(std::clamp(cut, series.first, series.end()) - series.first);
}

// Finds the step of a training table, puts it in `format`, and reads the table by it.
History learn_history(const Table& table, HistoryFormat& format, int threads,
                      const Context& context);

// Reads a table by the step that training found.
History read_history(const Table& table, const HistoryFormat& format, int threads,
                     const Context& context);

}  // namespace tabmlp
