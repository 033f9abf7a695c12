#pragma once

#include <span>
#include <string>

#include "tabmlp/model.h"

namespace tabmlp {

// One row for each point of each curve: as NumPy arrays if the path ends in .npz, else as a table.
void write_history(std::span<const Curve> curves, const std::string& metric,
                   const std::string& path, const Context& context);

}  // namespace tabmlp
