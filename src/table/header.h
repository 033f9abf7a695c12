#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "table/sample.h"

// Finds the header among the first records of a file, which may start with titles or have no
// header.
namespace tabmlp {

// Where the table starts in a sample. The records before `row` are titles.
struct Start {
  std::size_t row = 0;
  bool is_header = true;
};

// The record of a sample that holds the most of some expected column names, and how many it holds.
struct Match {
  std::size_t row = 0;
  std::size_t names = 0;
};
Match match_names(const Sample& sample, const std::vector<std::string>& names);

// Finds the start without knowing any names. `presume_header` decides when the first row could be
// either a header or data.
Start find_start(const Sample& sample, bool presume_header);

// Whether a record is a row of units: it has words such as kg above numeric columns, and no cell
// that looks like data.
bool is_units_row(const Sample& sample, std::size_t row);

}  // namespace tabmlp
