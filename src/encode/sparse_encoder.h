#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/archive.h"
#include "encode/inputs.h"
#include "schema/values.h"

namespace tabmlp {

// Copies a sparse matrix that the user gave into the sparse inputs. It scales the columns but does
// not centre them, since zeros must stay zeros.
struct SparseEncoder {
  int source = 0;              // An index among the feature columns.
  std::vector<float> factors;  // One for each column of the matrix. 0 leaves the column out.

  // Appends one row's entries to `rows`, with `base` added to their indices. It does not end the
  // row.
  void encode(const Values& column, std::size_t row, std::uint32_t base, SparseRows& rows) const;
};

// With `shrink`, a column whose values go beyond -1 or 1 is scaled down to that range, so one-hots
// and TF-IDF weights stay as they are. A column with fewer than `fewest_rows` values other than
// zero is left out.
SparseEncoder fit_sparse(int source, const Values& column, RowSpan rows, bool shrink,
                         int fewest_rows);

void fields(Archive& archive, SparseEncoder& encoder);

}  // namespace tabmlp
