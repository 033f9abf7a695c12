#include "encode/sparse_encoder.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "table/cells.h"

namespace tabmlp {
namespace {

// What is not finite is a gap, and in a sparse matrix a gap is a zero.
template <class Visit>
void for_each_entry(const Values& column, std::size_t row, const Visit& visit) {
  const SparseMatrix& matrix = *column.matrix;
  const auto own = static_cast<std::size_t>(column.numbers[row]);
  for (std::size_t at = matrix.starts[own]; at < matrix.starts[own + 1]; ++at) {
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
  SparseEncoder code{source, std::vector<float>(column.matrix->width, 1)};
  std::vector<int> counts(code.factors.size());
  for (const std::uint32_t row : rows) {
    for_each_entry(column, row, [&](std::uint32_t index, float value) {
      if (value != 0) ++counts[index];
      if (shrink)
        code.factors[index] = std::min(code.factors[index], 1 / std::max(1.F, std::abs(value)));
    });
  }
  for (std::size_t index = 0; index < counts.size(); ++index) {
    if (counts[index] < fewest_rows) code.factors[index] = 0;
  }
  return code;
}

void fields(Archive& archive, SparseEncoder& code) {
  archive("source", code.source);
  archive("factors", code.factors);
}

}  // namespace tabmlp
