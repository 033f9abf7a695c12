#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/matrix.h"
#include "forecast/history_format.h"
#include "schema/values.h"

// Reads what a table of history and a table of the future have in common.
namespace tabmlp {

// A series' cell in each series column, in a form that all its spellings share.
using SeriesKey = std::vector<std::string>;

struct TimedRows {
  // `series` are some of the format's series columns. Rows without a time are left out, with a
  // warning.
  TimedRows(const Table& table, const HistoryFormat& format, HistoryFormat::Columns series,
            int threads, const Context& context);

  // Each row's time as its clock showed it, since people keep to that clock when it changes.
  std::vector<double> times;
  std::vector<int> utc_offsets;         // For each row, or empty if all are zero.
  std::map<SeriesKey, Rows> by_series;  // The rows of each are in order of time.
  std::vector<Values> known;            // For each of the format's known columns.
};

// A known column as numbers. A category becomes its index in `levels`, to which new ones are added.
std::vector<double> known_numbers(const Values& known, std::vector<std::string>& levels);

}  // namespace tabmlp
