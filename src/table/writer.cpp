#include "table/writer.h"

#include <fmt/core.h>

#include <cmath>

#include "base/strings.h"

namespace tabmlp {
namespace {

constexpr std::size_t kFlushBytes = 1 << 16;

bool is_formula(std::string_view cell) {
  cell = trim(cell);
  if (cell.size() < 2) return false;
  if (cell[0] == '=' || cell[0] == '@') return true;
  // Signed numbers, and ids such as -Kx_9 or +44 20, can call nothing and reach no other sheet.
  return (cell[0] == '+' || cell[0] == '-') &&
         cell.find_first_of("(|!=&*^\"") != std::string_view::npos;
}

}  // namespace

void CsvWriter::start_cell() {
  if (in_row_) pending_ += ',';
  in_row_ = true;
}

void CsvWriter::text(std::string_view cell) {
  start_cell();
  // Semicolons and tabs too, because some spreadsheets would start a new cell at them.
  const bool quoted = cell.find_first_of(",;\t\"\r\n") != std::string_view::npos ||
                      trim(cell).size() != cell.size();
  if (quoted) pending_ += '"';
  if (is_formula(cell)) pending_ += '\'';
  for (const char c : cell) pending_.append(c == '"' ? 2 : 1, c);
  if (quoted) pending_ += '"';
}

void CsvWriter::number(double value) {
  start_cell();
  if (!std::isnan(value)) pending_ += fmt::format("{}", value);
}

void CsvWriter::number(float value) {
  start_cell();
  if (!std::isnan(value)) pending_ += fmt::format("{}", value);
}

void CsvWriter::end_row() {
  if (pending_.size() == row_start_) pending_ += "\"\"";  // readers skip a blank line
  pending_ += '\n';
  in_row_ = false;
  if (pending_.size() >= kFlushBytes) {
    file_.write(pending_);
    pending_.clear();
  }
  row_start_ = pending_.size();
}

void CsvWriter::commit() {
  file_.write(pending_);
  file_.commit();
}

}  // namespace tabmlp
