#include "table/totals.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/strings.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

constexpr auto kTotalLabels = std::to_array<std::string_view>(
    {"total", "totals", "grand total", "subtotal", "sum", "summe", "gesamt", "totale", "totaal",
     "合计", "总计", "合計", "Итого"});

constexpr std::size_t kFewestTerms = 4;

}  // namespace

bool is_total_label(std::string_view cell) {
  if (cell.ends_with(':')) cell.remove_suffix(1);
  return std::ranges::any_of(kTotalLabels,
                             [&](auto label) { return equals_ignoring_case(cell, label); });
}

void ColumnSums::Sum::add(const Cells& cells, std::size_t rows) {
  double sum = 0;
  std::size_t count = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    const double term = cells[row].is_word() ? 0 : cells[row].value;
    sum += term;
    count += term != 0 ? 1 : 0;
  }
  value += sum;
  terms += count;
}

void ColumnSums::add(const std::vector<Column>& chunk) {
  sums_.resize(chunk.size());
  for (std::size_t i = 0; i < chunk.size(); ++i) sums_[i].add(chunk[i].cells(), chunk[i].rows());
}

bool ColumnSums::match_last_row(const std::vector<Column>& last_chunk) const {
  if (last_chunk.empty() || last_chunk[0].rows() == 0) return false;
  const std::size_t row = last_chunk[0].rows() - 1;
  const Cell corner = last_chunk[0].cells()[row];
  if (!corner.is_word()) return false;
  std::size_t matches = 0;
  for (std::size_t i = 0; i < last_chunk.size(); ++i) {
    const Cell last = last_chunk[i].cells()[row];
    if (last.is_word()) continue;
    Sum sum = sums_.empty() ? Sum() : sums_[i];
    sum.add(last_chunk[i].cells(), row);
    if (sum.terms < kFewestTerms || sum.value == 0 ||
        std::abs(sum.value - last.value) > 1e-6 * std::abs(sum.value)) {
      return false;
    }
    ++matches;
  }
  return matches >= (corner.word() == 0 ? 1 : 2);
}

bool ends_in_total_label(const std::vector<Column>& columns) {
  if (columns.empty() || columns[0].rows() < 2) return false;
  const std::size_t last = columns[0].rows() - 1;
  std::size_t labels = 0, figures = 0;
  for (const Column& column : columns) {
    const Cells& cells = column.cells();
    const std::string text = column.text(last);
    if (has_digit(text)) ++figures;
    if (text.empty() || has_digit(text)) continue;
    if (!is_total_label(text)) return false;
    for (std::size_t row = 0; row < last; ++row) {
      if (cells[row].is_word() && cells[row].word() == cells[last].word()) return false;
    }
    ++labels;
  }
  return labels == 1 && figures > 0;
}

}  // namespace tabmlp
