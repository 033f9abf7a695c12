#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "base/archive.h"
#include "encode/inputs.h"
#include "schema/values.h"

namespace tabmlp {

// Passes a sparse matrix on to a network's sparse inputs. Zeros stay zeros, so it cannot centre.
struct SparseEncoder {
  int source = 0;              // among the feature columns
  std::vector<float> factors;  // for each column of the matrix

  // Adds one row's entries to the open row of `rows`, with indices from `base` on.
  void encode(const Values& column, std::size_t row, std::uint32_t base, SparseRows& rows) const;
};

// `shrink` brings each column within -1 to 1, which leaves one-hots and TF-IDF as they are.
// A column that is zero in all but fewer than `fewest_rows` rows is left out.
SparseEncoder fit_sparse(int source, const Values& column, RowSpan rows, bool shrink,
                         int fewest_rows);

void fields(Archive& archive, SparseEncoder& encoder);

}  // namespace tabmlp
