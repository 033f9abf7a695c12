#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "table/scanner.h"

// Samples the first records of a file, to detect its delimiter and decimal mark.
namespace tabmlp {

// The delimiters to try. A tie goes to the earlier one, because commas and spaces are more likely
// to occur inside a field.
inline constexpr std::string_view kDelimiters = "\t;|, ";

// The first records that are not blank, as split by one candidate delimiter.
struct Sample {
  static constexpr std::size_t kMostRecords = 100;

  Sample(std::string_view text, char delimiter);

  char delimiter;
  Scanner scanner;  // owns the text of fields that had escaped quotes
  std::vector<Record> records;
  std::size_t width = 1;  // the most common number of fields, ignoring records of one field
};

// The likeliest delimiter of `text`; a comma if it seems to have only one column.
char detect_delimiter(std::string_view text);

// The decimal mark that the records from `first` on clearly show, or 0 if they show none or both.
char detect_decimal(const Sample& sample, std::size_t first);

}  // namespace tabmlp
