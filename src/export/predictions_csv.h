#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "export/output_columns.h"
#include "tabmlp/options.h"

// Writes predictions as a table, in the format that the output's name implies.
namespace tabmlp {

// Writes one row for each row of the table. A prediction of NaN or a label of -1 is written as a
// missing value.
void write_columns(const Model& model, const Table& table, const Predictions& predictions,
                   const std::vector<OutputColumn>& columns, const std::string& path,
                   const Context& context);

// Predicts a file one chunk at a time, so that it need not fit in memory, and returns the number of
// rows. Of `options`, only the reading options and `threads` are used.
std::size_t predict_file(const Model& model, const std::string& input, const std::string& output,
                         const OutputOptions& extras, const Options& options,
                         const Context& context);

}  // namespace tabmlp
