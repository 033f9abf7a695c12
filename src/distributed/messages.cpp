#include "distributed/messages.h"

#include "options/recipe.h"
#include "table/cells.h"
#include "table/origin.h"

namespace tabmlp {

void fields(Archive& archive, Inputs& inputs) {
  archive("rows", inputs.rows);
  archive("dense", inputs.dense);
  archive("positions", inputs.positions);
  archive("levels", inputs.levels);
  archive("trend", inputs.trend);
  archive("exposure", inputs.exposure);
  archive("starts", inputs.sparse.starts);
  std::vector<std::uint32_t> indices;
  std::vector<float> values;
  for (const auto& [index, value] : inputs.sparse.entries) {
    indices.push_back(index);
    values.push_back(value);
  }
  archive("indices", indices);
  archive("values", values);
  for (std::size_t i = 0; archive.loading() && i < indices.size(); ++i) {
    inputs.sparse.entries.push_back({indices[i], values[i]});
  }
}

void fields(Archive& archive, Targets& targets) {
  archive("values", targets.values);
  archive("weights", targets.weights);
}

void fields(Archive& archive, Labels& labels) {
  archive("actual", labels.actual);
  archive("weights", labels.weights);
  archive("exposure", labels.exposure);
}

void fields(Archive& archive, Split& split) {
  archive("train", split.train);
  archive("valid", split.valid);
}

void fields(Archive& archive, Options& options) {
  std::string recipe = recipe_text(options);
  archive("recipe", recipe);
  if (archive.loading()) options = parse_recipe(recipe, "the options");
}

void fields(Archive& archive, SparseMatrix& matrix) {
  archive("width", matrix.width);
  archive("starts", matrix.starts);
  archive("indices", matrix.indices);
  archive("values", matrix.values);
}

// A column's cells as flat vectors, which an archive can hold.
struct PlainColumn {
  PlainColumn() = default;
  explicit PlainColumn(const Column& column)
      : name(column.name()),
        declared(static_cast<int>(column.cells().declared)),
        stored(static_cast<int>(column.cells().stored)) {
    const Cells& cells = column.cells();
    for (std::size_t row = 0; row < cells.size(); ++row) {
      values.push_back(cells[row].value);
      styles.push_back(cells[row].style);
    }
    for (std::size_t word = 0; word < cells.words().size(); ++word)
      words.emplace_back(cells.words()[word]);
    if (cells.matrix) matrix = *cells.matrix;
  }

  [[nodiscard]] Column column() const {
    Cells cells;
    for (std::size_t row = 0; row < values.size(); ++row) {
      const Cell cell{values[row], styles[row]};
      cell.is_word() ? cells.push_word(words[cell.word()]) : cells.push(cell);
    }
    cells.declared = static_cast<Declared>(declared);
    cells.stored = static_cast<Stored>(stored);
    if (matrix) cells.matrix = std::make_shared<SparseMatrix>(*matrix);
    return {name, std::move(cells)};
  }

  std::string name;
  int declared = 0, stored = 0;
  std::vector<double> values;
  std::vector<std::uint8_t> styles;
  std::vector<std::string> words;
  std::optional<SparseMatrix> matrix;
};

void fields(Archive& archive, PlainColumn& column) {
  archive("name", column.name);
  archive("declared", column.declared);
  archive("stored", column.stored);
  archive("values", column.values);
  archive("styles", column.styles);
  archive("words", column.words);
  archive("matrix", column.matrix);
}

void fields(Archive& archive, Origin::Run& run) {
  archive("row", run.row);
  archive("line", run.line);
}

void fields(Archive& archive, Table& table) {
  std::vector<PlainColumn> plain(table.columns().begin(), table.columns().end());
  Origin origin = table.origin();
  archive("columns", plain);
  archive("source", origin.source);
  archive("runs", origin.runs);
  std::vector<char> marks = {origin.delimiter, origin.decimal, origin.decimal_seen};
  archive("marks", marks);
  archive("date_format", origin.date_format);
  archive("na_values", origin.na_values);
  if (!archive.loading()) return;
  origin.delimiter = marks[0];
  origin.decimal = marks[1];
  origin.decimal_seen = marks[2];
  std::vector<Column> columns;
  columns.reserve(plain.size());
  for (const PlainColumn& column : plain) columns.push_back(column.column());
  table = {std::move(columns), std::make_shared<Origin>(std::move(origin))};
}

}  // namespace tabmlp
