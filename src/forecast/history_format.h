#pragma once

#include <string>
#include <vector>

#include "forecast/timeline.h"
#include "schema/schema.h"

// How the tables of a forecaster are read. It is found in training, and saved.
namespace tabmlp {

struct HistoryFormat {
  // Only the columns that are read: the time, the target, the series and those known in advance.
  Schema schema;
  std::size_t series_columns = 0;
  Timeline timeline{};
  // Times with an offset are read by their own clock, unless they are regular only in UTC.
  bool local_clock = true;
  // Columns that training was offered as known in advance, and could not use.
  std::vector<std::string> unusable{};

  using Columns = std::span<const ColumnSchema>;
  [[nodiscard]] const ColumnSchema& time() const { return schema.columns[0]; }
  [[nodiscard]] const ColumnSchema& target() const { return schema.columns[1]; }
  [[nodiscard]] Columns series() const {
    return Columns(schema.columns).subspan(2, series_columns);
  }
  [[nodiscard]] Columns known() const {
    return Columns(schema.columns).subspan(2 + series_columns);
  }

  [[nodiscard]] std::vector<std::string> known_names() const;

  // The series of a row as the table spells it, such as "north, 12". It is empty for a sole series.
  [[nodiscard]] std::string series_name(const Table& table, std::size_t row) const;
  // The same, but a sole series goes by the target's name.
  [[nodiscard]] std::string series_title(const Table& table, std::size_t row) const {
    return series_columns > 0 ? series_name(table, row) : target().name;
  }
};

// The columns of `future` that the history has too, other than the time, the target and the series.
std::vector<std::string> known_in_advance(const Table& history, const Table& future,
                                          const Options& options);

// Types the columns of a training table. It leaves the timeline to learn_history().
HistoryFormat infer_format(const Table& history, const Table* future, const Options& options,
                           const Context& context);

void fields(Archive& archive, HistoryFormat& format);

}  // namespace tabmlp
