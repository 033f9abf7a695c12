#include "encode/sparse_encoder.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "table/cells.h"

namespace tabmlp {
namespace {

// Calls visit(index, value) for the entries of one row. A value that is not finite counts as
// missing and is skipped, which makes it a zero.
template <class Visit>
void for_each_entry(const Values& column, std::size_t row, const Visit& visit) {
  const SparseMatrix& matrix = *column.matrix;
  const auto matrix_row = static_cast<std::size_t>(column.numbers[row]);
  for (std::size_t at = matrix.starts[matrix_row]; at < matrix.starts[matrix_row + 1]; ++at) {
    if (std::isfinite(matrix.values[at])) visit(matrix.indices[at], matrix.values[at]);
  }
}

}  // namespace

void SparseEncoder::encode(const Values& column, std::size_t row, std::uint32_t base,
                           SparseRows& rows) const {
  if (column.matrix->width != factors.size()) {
    fail("the sparse matrix has {} columns and had {} in training", column.matrix->width,
         factors.size());
  }
  for_each_entry(column, row, [&](std::uint32_t index, float value) {
    if (factors[index] != 0) rows.entries.push_back({base + index, value * factors[index]});
  });
}

SparseEncoder fit_sparse(int source, const Values& column, RowSpan rows, bool shrink,
                         int fewest_rows) {
  SparseEncoder encoder{source, std::vector<float>(column.matrix->width, 1)};
  std::vector<int> counts(encoder.factors.size());
  for (const std::uint32_t row : rows) {
    for_each_entry(column, row, [&](std::uint32_t index, float value) {
      if (value != 0) ++counts[index];
      if (shrink)
        encoder.factors[index] =
            std::min(encoder.factors[index], 1 / std::max(1.F, std::abs(value)));
    });
  }
  for (std::size_t index = 0; index < counts.size(); ++index) {
    if (counts[index] < fewest_rows) encoder.factors[index] = 0;
  }
  return encoder;
}

void fields(Archive& archive, SparseEncoder& encoder) {
  archive("source", encoder.source);
  archive("factors", encoder.factors);
}

}  // namespace tabmlp
