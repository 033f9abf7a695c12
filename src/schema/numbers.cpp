#include "schema/numbers.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/fail.h"
#include "table/origin.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

using Quantities = std::vector<std::optional<Quantity>>;

// Whether the mark in a plain number could separate thousands. It could in 1.234 and 12,500, but
// not in 0.123 or 1234.567.
bool could_be_grouped(Cell cell) {
  if ((cell.style & ~Style::kComma) != 3) return false;
  return std::abs(cell.value) >= 1 && std::abs(cell.value) < 1000;
}

Quantities parse_words(const RawColumn& raw) {
  Quantities quantities(raw.words.size());
  for (std::size_t i = 1; i < quantities.size(); ++i) quantities[i] = parse_quantity(raw.words[i]);
  return quantities;
}

std::size_t count_numeric_cells(const RawColumn& raw, const Quantities& quantities) {
  std::size_t numeric_cells = raw.plain;
  for (std::size_t i = 1; i < quantities.size(); ++i)
    numeric_cells += quantities[i] ? raw.counts[i] : 0;
  return numeric_cells;
}

// Adds the column's cells to the counts of marks and of numbers without a unit. Returns the
// ambiguous cells.
CellCount count_marks(const RawColumn& raw, const Quantities& quantities, NumberCounts& counts) {
  CellCount ambiguous;
  MarkCounts marks = counts.marks;
  const std::size_t numeric_cells = count_numeric_cells(raw, quantities);
  marks.numbers += numeric_cells;
  std::size_t nonzero = 0;
  for (std::size_t row = 0, rows = numeric_cells > 0 ? raw.rows() : 0; row < rows; ++row) {
    const Cell cell = raw[row];
    const std::optional<Quantity>& quantity = quantities[cell.is_word() ? cell.word() : 0];
    const bool comma = (cell.style & Style::kComma) != 0;
    if (quantity ? quantity->ambiguous() : could_be_grouped(cell)) {
      ambiguous.add(row);
      // A character gives the smaller number when it is read as the decimal mark, which shows which
      // of the two the cell has.
      const bool with_comma =
          quantity ? std::abs(quantity->with_comma) < std::abs(quantity->with_point) : comma;
      with_comma ? ++marks.ambiguous_commas : ++marks.ambiguous_points;
    } else if (quantity) {
      marks.points += quantity->decimal() == '.' ? 1 : 0;
      marks.commas += quantity->decimal() == ',' ? 1 : 0;
    } else if (!cell.is_word() && (cell.style & Style::kDecimals) != 0) {
      comma ? ++marks.commas : ++marks.points;
    }
    nonzero += static_cast<std::size_t>(!cell.is_word() && cell.value != 0);
  }
  counts.marks = marks;
  counts.units[""] += nonzero;
  return ambiguous;
}

// When a later chunk shows that earlier ones were misread, their results are already written, so
// the run must stop.
[[noreturn]] void refuse_change(const RawColumn& raw, const std::string& change,
                                std::string_view remedy) {
  fail("{}: the cells from here on {}, which changes the meaning of earlier ones; {}", raw.place(0),
       change, remedy);
}

// `fixed` says that some cell of an earlier chunk depends on the mark.
DecimalMark next_decimal(const RawColumn& raw, const ColumnSchema& known, NumberCounts& counts,
                         bool fixed) {
  const DecimalMark decimal = choose_decimal(counts.marks, raw.table.origin(), known);
  if (std::exchange(counts.decimal, decimal.mark) != decimal.mark && fixed) {
    refuse_change(raw, fmt::format("show '{}' to be the decimal mark", decimal.mark),
                  "pass --decimal , or --decimal .");
  }
  return decimal;
}

}  // namespace

Numbers::Numbers(const RawColumn& raw, const ColumnSchema& known, NumberCounts* counts)
    : raw_(raw), quantities_(parse_words(raw)), of_word_(raw.words.size(), kNoValue) {
  const bool trained = counts != nullptr;
  NumberCounts of_this_table;
  if (!trained) counts = &of_this_table;

  numeric_cells = count_numeric_cells(raw, quantities_);
  const bool fixed = counts->marks.marked() > 0;
  ambiguous = count_marks(raw, quantities_, *counts);
  marks_ = counts->marks;
  decimal = next_decimal(raw, known, *counts, fixed);
  apply_multipliers(known, *counts);
  choose_unit(known, *counts, trained);

  for (std::size_t i = 1; i < quantities_.size(); ++i) {
    if (const auto& quantity = quantities_[i]) {
      // If training saw no unit, a currency or percent sign is still accepted, since it is no
      // typing error.
      const bool fits = quantity->unit.empty() || quantity->unit == unit ||
                        (trained && known.unit.empty() && is_money_or_percent(quantity->unit));
      const double value = quantity->value(decimal.mark);
      if (fits && std::isfinite(value)) of_word_[i] = value;
    } else if (known.booleans == Booleans::digits) {
      if (const auto truth = parse_boolean(raw.words[i])) of_word_[i] = *truth ? 1 : 0;
    }
  }
}

void Numbers::apply_multipliers(const ColumnSchema& known, NumberCounts& counts) {
  const bool expected = known.multipliers || is_currency(known.unit);
  bool multipliers = expected || counts.multipliers;
  std::size_t uncertain = 0;
  std::vector<std::pair<std::size_t, Quantity>> amounts;
  for (std::size_t i = 1; i < quantities_.size(); ++i) {
    const auto& quantity = quantities_[i];
    // Letters that training took for the column's unit stay one.
    if (!quantity || quantity->unit.empty() || quantity->unit == known.unit || raw_.counts[i] == 0)
      continue;
    multipliers |= is_currency(quantity->unit);
    const std::optional<Amount> amount = parse_amount(raw_.words[i]);
    if (!amount || !(known.unit.empty() || expected || amount->quantity.unit == known.unit))
      continue;
    multipliers |= amount->certain;
    uncertain += amount->certain ? 0 : raw_.counts[i];
    amounts.emplace_back(i, amount->quantity);
  }
  if (std::exchange(counts.multipliers, multipliers) != multipliers &&
      counts.uncertain_amounts > 0) {
    refuse_change(raw_, "show that a letter such as M is a multiplier",
                  "write the amounts in full");
  }
  counts.uncertain_amounts += uncertain;
  if (!multipliers || amounts.empty()) return;
  abbreviated = raw_.words[amounts[0].first];
  for (auto& [word, quantity] : amounts) quantities_[word] = std::move(quantity);
}

void Numbers::choose_unit(const ColumnSchema& known, NumberCounts& counts, bool trained) {
  unit = known.unit;
  if (!unit.empty()) return;
  const std::map<std::string, std::size_t> earlier = counts.units;
  for (std::size_t i = 1; i < quantities_.size(); ++i) {
    const auto& quantity = quantities_[i];
    if (quantity && (quantity->with_point != 0 || !quantity->unit.empty())) {
      counts.units[quantity->unit] += raw_.counts[i];
    }
  }
  std::size_t most = 0;
  for (const auto& [name, count] : counts.units) {
    // Among 1, 2 and 3+, the plus is no unit.
    const bool eligible = is_money_or_percent(name) ? !trained : count > counts.units.at("");
    if (eligible && count > most) unit = name, most = count;
  }
  const std::string before = std::exchange(counts.unit, unit);
  if (unit != before && (!before.empty() || earlier.contains(unit))) {
    refuse_change(raw_, unit.empty() ? "have no unit" : "are in " + quote(unit),
                  "write the whole column in one unit");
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

Numbers::Mismatch Numbers::mismatch(Cell cell) const {
  if (!std::isnan(value(cell))) return Mismatch::none;
  if (!cell.is_word()) return Mismatch::mark;
  const auto& quantity = quantities_[cell.word()];
  if (!quantity || std::isinf(quantity->value(decimal.mark))) return Mismatch::none;
  return std::isnan(quantity->value(decimal.mark)) ? Mismatch::mark : Mismatch::unit;
}

bool Numbers::has_unit(Cell cell) const {
  return cell.is_word() && quantities_[cell.word()] && !quantities_[cell.word()]->unit.empty();
}

bool Numbers::has_units() const {
  return std::ranges::any_of(quantities_,
                             [](const auto& each) { return each && !each->unit.empty(); });
}

void Numbers::require_decimal() const {
  if (decimal.basis != DecimalMark::Basis::unknown) return;
  fail("{}: the comma in {} may mark decimals or thousands; pass --decimal , or --decimal .",
       raw_.place(ambiguous.first_row), quote(raw_.column.text(ambiguous.first_row)));
}

void Numbers::freeze_decimal(ColumnSchema& column) const {
  if (marks_.marked() == 0) return;
  bool grouped = raw_.table.origin().decimal != 0 ||
                 (decimal.mark == '.' ? marks_.ambiguous_commas : marks_.ambiguous_points) > 0;
  for (std::size_t i = 1; i < of_word_.size() && !grouped; ++i) {
    grouped = !std::isnan(of_word_[i]) && raw_.words[i].find(decimal.other()) != std::string::npos;
  }
  // A plain decimal point is the usual rule, and a table of binary numbers gives the same model.
  if (decimal.mark == '.' && !grouped && decimal.basis == DecimalMark::Basis::sure) return;
  column.decimal = decimal.mark;
  column.grouped = grouped;
}

void Numbers::freeze(ColumnSchema& column) const {
  column.unit = unit;
  column.multipliers = !abbreviated.empty();
  freeze_decimal(column);
}

char decimal_of_levels(const RawColumn& raw, const ColumnSchema& known, NumberCounts& counts) {
  const bool fixed = counts.marks.ambiguous() > 0;
  count_marks(raw, parse_words(raw), counts);
  return next_decimal(raw, known, counts, fixed).mark;
}

}  // namespace tabmlp
