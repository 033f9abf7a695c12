#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "table/scanner.h"

namespace tabmlp {

// The delimiters to try. A tie goes to the earlier one, because commas and spaces are more likely
// to occur inside a field.
inline constexpr std::string_view kDelimiters = "\t;|, ";

// The first records of a file that are not blank, as one delimiter splits them.
struct Sample {
  static constexpr std::size_t kMostRecords = 100;

  Sample(std::string_view text, char delimiter);

  char delimiter;
  Scanner scanner;  // owns some of the fields
  std::vector<Record> records;
  std::size_t width = 1;  // the commonest number of fields above one
};

// The likeliest delimiter of `text`; a comma if it seems to have only one column.
char detect_delimiter(std::string_view text);

// The decimal mark that the records from `first` on show beyond doubt, or 0.
char detect_decimal(const Sample& sample, std::size_t first);

}  // namespace tabmlp
