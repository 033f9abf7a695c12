#pragma once

#include <string>

#include "table/arrow_abi.h"
#include "table/cells.h"
#include "tabmlp/table.h"

namespace tabmlp {

// Copies a stream of record batches, which the caller still has to release. Each value becomes the
// cell that it would be in a CSV file, so that both give the same model; what a type says beyond
// that is kept as the column's `stored` and `declared`. An argument other than `nothing` takes the
// place of the latter.
Table read_arrow(ArrowArrayStream& stream, const std::string& source,
                 Declared declared = Declared::nothing, const Context& context = {});

// A whole matrix as one column.
Column sparse_column(std::string name, SparseMatrix matrix);

}  // namespace tabmlp
