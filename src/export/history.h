#pragma once

#include <span>
#include <string>

#include "tabmlp/model.h"

// Writes a model's learning curves to a file.
namespace tabmlp {

// Writes one row for each point of each curve. If the path ends in .npz, each column is a NumPy
// array; otherwise the file is a table. `metric` is used in the names of the metric's columns.
void write_history(std::span<const Curve> curves, const std::string& metric,
                   const std::string& path, const Context& context);

}  // namespace tabmlp
