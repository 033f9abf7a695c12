#include "tabmlp/table.h"

#include <algorithm>
#include <utility>

#include "base/fail.h"
#include "base/strings.h"
#include "table/cells.h"
#include "table/name_index.h"
#include "table/origin.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

Cells cells_of(const std::string& name, const std::vector<std::string>& texts) {
  Cells cells;
  cells.reserve(texts.size());
  for (const std::string& text : texts) {
    if (find_invalid_byte(text) != std::string_view::npos)
      fail("row {} of column {} is not UTF-8 text; decode it first", cells.size() + 1, quote(name));
    cells.push_text(text);
  }
  return cells;
}

}  // namespace

Column::Column(std::string name, Cells cells)
    : name_(std::move(name)), cells_(std::make_shared<Cells>(std::move(cells))) {}

Column::Column(std::string name, std::vector<double> numbers)
    : Column(std::move(name), Cells(std::move(numbers))) {}

Column::Column(std::string name, const std::vector<std::string>& texts)
    : name_(std::move(name)), cells_(std::make_shared<Cells>(cells_of(name_, texts))) {}

std::size_t Column::rows() const { return cells_->size(); }

std::string Column::text(std::size_t row) const {
  if (row >= rows()) fail("column {} has no row of index {}", quote(name_), row);
  return cells_->text((*cells_)[row]);
}

struct Table::Index : NameIndex {};

Table::Table(std::vector<Column> columns, std::string source)
    : Table(std::move(columns), std::make_shared<Origin>(Origin{.source = std::move(source)})) {}

Table::Table(std::vector<Column> columns, std::shared_ptr<const Origin> origin)
    : columns_(std::move(columns)), origin_(std::move(origin)) {
  auto index = std::make_shared<Index>();
  for (const Column& column : columns_) {
    const std::string& name = column.name();
    if (find_invalid_byte(name) != std::string_view::npos) {
      fail("{}: the column name {} is not UTF-8 text; decode it first", source(), quote(name));
    }
    if (column.rows() != rows()) {
      fail("{}: column {} has {}, but {} has {}", source(), quote(name),
           counted(column.rows(), "row"), quote(columns_[0].name()), rows());
    }
    if (!index->add(name)) fail("{} has two columns named {}; rename one", source(), quote(name));
  }
  index_ = std::move(index);
}

std::vector<std::string> Table::names() const {
  std::vector<std::string> names(columns_.size());
  std::ranges::transform(columns_, names.begin(), &Column::name);
  return names;
}

const Column* Table::find(std::string_view name) const {
  const std::optional<std::size_t> found = index_->find(name);
  return found ? &columns_[*found] : nullptr;
}

const std::string& Table::source() const { return origin_->source; }

std::string Table::place(std::size_t row) const {
  const auto& runs = origin_->runs;
  if (runs.empty()) return fmt::format("row {}", row + 1);
  const Origin::Run& run = *std::prev(std::ranges::upper_bound(runs, row, {}, &Origin::Run::row));
  return fmt::format("line {}", run.line + (row - run.row));
}

}  // namespace tabmlp
