#pragma once

#include <string>

#include "table/arrow_abi.h"
#include "table/cells.h"
#include "tabmlp/table.h"

// Converts data that a program holds in memory, as Arrow record batches or a sparse matrix, into
// table columns.
namespace tabmlp {

// Copies a stream of record batches, which the caller still has to release. Each value becomes the
// cell that it would be in a CSV file, so that both give the same model. What the Arrow type says
// beyond that is kept in the column's `stored` and `declared`. A `declared` argument other than
// `nothing` overrides what the types declare.
Table read_arrow(ArrowArrayStream& stream, const std::string& source,
                 Declared declared = Declared::nothing, const Context& context = {});

// Wraps a whole sparse matrix as one column, whose cells are the matrix's row numbers.
Column sparse_column(std::string name, SparseMatrix matrix);

}  // namespace tabmlp
