#include "features/numbers.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "base/fail.h"
#include "table/origin.h"
#include "table/spelling.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

// As 1.234 and 12,500 are, but not 0.123 or 1234.567.
bool could_be_grouped(Cell cell) {
  if ((cell.style & ~Style::kComma) != 3) return false;
  return std::abs(cell.value) >= 1 && std::abs(cell.value) < 1000;
}

}  // namespace

Numbers::Numbers(const RawColumn& raw, const ColumnSchema& known)
    : unit(known.unit), figures(raw.plain), raw_(raw), of_word_(raw.words.size(), kNoValue) {
  std::vector<std::optional<Quantity>> quantities(raw.words.size());
  std::map<std::string, std::size_t> units;
  for (std::size_t i = 1; i < quantities.size(); ++i) {
    const auto& quantity = quantities[i] = parse_quantity(raw.words[i]);
    if (!quantity) continue;
    figures += raw.counts[i];
    if (quantity->with_point != 0 || !quantity->unit.empty())
      units[quantity->unit] += raw.counts[i];
  }
  if (figures == 0) return;

  std::size_t points = 0, commas = 0, nonzero = 0;
  for (std::size_t row = 0, rows = raw.rows(); row < rows; ++row) {
    const Cell cell = raw[row];
    const std::optional<Quantity>& quantity = quantities[cell.is_word() ? cell.word() : 0];
    if (quantity ? quantity->ambiguous() : could_be_grouped(cell)) {
      if (ambiguous++ == 0) ambiguous_row = row;
    } else if (quantity) {
      points += quantity->decimal() == '.' ? 1 : 0;
      commas += quantity->decimal() == ',' ? 1 : 0;
    } else if (!cell.is_word() && (cell.style & Style::kDecimals) != 0) {
      (cell.style & Style::kComma) != 0 ? ++commas : ++points;
    }
    nonzero += static_cast<std::size_t>(!cell.is_word() && cell.value != 0);
  }
  choose_decimal(points, commas, known);

  bare = nonzero + std::exchange(units[""], 0);
  if (unit.empty()) {
    const auto& [commonest, count] =
        *std::ranges::max_element(units, {}, [](const auto& entry) { return entry.second; });
    // Among 1, 2 and 3+, the plus is no unit.
    if (count > bare || is_money_or_percent(commonest)) unit = commonest;
  }
  with_unit = units[unit];
  for (std::size_t i = 1; i < quantities.size(); ++i) {
    const auto& quantity = quantities[i];
    if (!quantity || !(quantity->unit.empty() || quantity->unit == unit)) continue;
    if (std::isfinite(quantity->value(decimal))) of_word_[i] = quantity->value(decimal);
  }
}

char Numbers::ambiguous_mark() const {
  // Read as the decimal mark, it gives the smaller number.
  const auto quantity = parse_quantity(raw_.text(raw_[ambiguous_row]));
  return quantity && std::abs(quantity->with_comma) < std::abs(quantity->with_point) ? ',' : '.';
}

void Numbers::choose_decimal(std::size_t points, std::size_t commas, const ColumnSchema& known) {
  const Origin& origin = raw_.table.origin();
  decimal = origin.decimal != 0 ? origin.decimal : commas > points ? ',' : '.';
  if (origin.decimal != 0 || ambiguous == 0) return;

  const char mark = ambiguous_mark();
  if (points != commas) {
    // A rare slip such as 1,5 must not multiply a column by a thousand unnoticed.
    if (mark != decimal && 10 * std::max(points, commas) < ambiguous) basis = Basis::assumed;
    return;
  }
  const bool usual_csv = origin.delimiter == ',' && mark == '.';
  if (origin.decimal_seen != 0 && !(usual_csv && origin.decimal_seen == ',')) {
    decimal = origin.decimal_seen;
    if (mark == '.' && decimal == ',') basis = Basis::assumed;
  } else if (!known.decimal.empty()) {
    decimal = known.decimal[0];
    if (usual_csv && decimal == ',') basis = Basis::assumed;
  } else if (mark == ',') {
    basis = origin.delimiter == ',' ? Basis::assumed : Basis::unknown;
  } else if (origin.delimiter == ';') {
    basis = Basis::assumed;
  }
}

double Numbers::with_grouping(Cell cell) {
  return could_be_grouped(cell) ? std::round(1000 * cell.value) : kNoValue;
}

std::vector<double> Numbers::values() const {
  std::vector<double> values(raw_.rows());
  // Adding zero makes -0 the same as 0.
  for (std::size_t row = 0; row < values.size(); ++row) values[row] = value(raw_[row]) + 0.0;
  return values;
}

void Numbers::require_decimal() const {
  if (basis != Basis::unknown) return;
  fail("{}: the comma in {} may mark decimals or thousands; pass --decimal , or --decimal .",
       raw_.place(ambiguous_row), quote(raw_.column.text(ambiguous_row)));
}

void Numbers::freeze(ColumnSchema& column) const {
  column.unit = unit;
  const bool given = raw_.table.origin().decimal != 0;
  if (ambiguous > 0 && (given || (decimal == ',' && ambiguous_mark() == '.'))) {
    column.decimal = decimal;
  }
}

}  // namespace tabmlp
