#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "table/sample.h"

namespace tabmlp {

// Where a table starts in a sample. The records before `row` are titles.
struct Start {
  std::size_t row = 0;
  bool is_header = true;
};

// The record that holds most of `names`, and how many.
struct Match {
  std::size_t row = 0;
  std::size_t names = 0;
};
Match match_names(const Sample& sample, const std::vector<std::string>& names);

// Judges by the look of the records alone. `presume_header` decides where nothing else does.
Start find_start(const Sample& sample, bool presume_header);

// Whether a record has words, such as kg, above columns of figures, and nothing that is like data.
bool is_units_row(const Sample& sample, std::size_t row);

}  // namespace tabmlp
