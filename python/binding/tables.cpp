// Builds the core's tables and input matrices from Arrow streams, NumPy arrays and SciPy matrices.

#include <algorithm>

#include "base/fail.h"
#include "binding.h"
#include "call.h"
#include "encode/inputs.h"
#include "mlp/network.h"
#include "table/arrow.h"
#include "table/origin.h"
#include "table/unicode.h"

namespace tabmlp::python {
namespace {

using namespace nb::literals;

Table from_arrow(nb::handle data, const std::string& source, Declared declared) {
  // The capsule owns the stream, so it must stay alive until the stream has been read.
  const nb::object capsule = data.attr("__arrow_c_stream__")();
  auto* stream =
      static_cast<ArrowArrayStream*>(PyCapsule_GetPointer(capsule.ptr(), "arrow_array_stream"));
  if (stream == nullptr) throw nb::python_error();
  return call(
      {}, [&](const Context& context) { return read_arrow(*stream, source, declared, context); });
}

// Puts two tables side by side. The right one's columns replace any of the same name.
Table joined(const Table& left, const Table& right) {
  std::vector<Column> columns = left.columns();
  for (const Column& added : right.columns()) {
    const std::string name = tidy(added.name());
    std::erase_if(columns, [&](const Column& column) { return tidy(column.name()) == name; });
  }
  columns.insert(columns.end(), right.columns().begin(), right.columns().end());
  return {std::move(columns), std::make_shared<Origin>(left.origin())};
}

// Copies a CSR matrix. SciPy does not always check a matrix's arrays, so the indices are checked
// here.
SparseMatrix sparse_matrix(std::size_t width, const ArrayIn<std::int64_t>& starts,
                           const ArrayIn<std::int64_t>& indices, const ArrayIn<float>& values) {
  const auto inside = [&](std::int64_t index) { return index >= 0 && std::cmp_less(index, width); };
  SparseMatrix matrix{width, vector_of<std::size_t>(starts), vector_of<std::uint32_t>(indices),
                      vector_of<float>(values)};
  if (matrix.starts.empty() || !std::ranges::is_sorted(matrix.starts) ||
      matrix.starts.back() > std::min(indices.size(), values.size()) ||
      !std::ranges::all_of(span_of(indices), inside)) {
    fail("the sparse matrix has indices out of range; its check_format() says more");
  }
  if (width > kMaxParameters) fail("the sparse matrix has over {} columns", kMaxParameters);
  return matrix;
}

Inputs dense_inputs(const ArrayIn<float, 2>& values) {
  Inputs inputs;
  inputs.rows = values.shape(0);
  inputs.dense.width = values.shape(1);
  inputs.dense.values = vector_of<float>(values);
  return inputs;
}

Inputs sparse_inputs(const SparseMatrix& matrix) {
  Inputs inputs;
  inputs.rows = matrix.starts.size() - 1;
  inputs.sparse.starts = matrix.starts;
  inputs.sparse.entries.reserve(matrix.starts.back());
  for (std::size_t at = 0; at < matrix.starts.back(); ++at) {
    inputs.sparse.entries.push_back({matrix.indices[at], matrix.values[at]});
  }
  return inputs;
}

}  // namespace

void bind_tables(nb::module_& module) {
  nb::enum_<Declared>(module, "Declared")
      .value("nothing", Declared::nothing)
      .value("feature", Declared::feature)
      .value("labels", Declared::labels);
  nb::class_<SparseMatrix>(module, "SparseMatrix")
      .def(nb::new_(&sparse_matrix), "width"_a, "starts"_a, "indices"_a, "values"_a);

  nb::class_<Table>(module, "Table")
      .def_static("from_arrow", &from_arrow, "data"_a, "source"_a, "declared"_a)
      .def_static(
          "from_sparse",
          [](const SparseMatrix& matrix, const std::string& name, const std::string& source) {
            return Table({sparse_column(name, matrix)}, source);
          },
          "matrix"_a, "name"_a, "source"_a)
      .def("join", &joined, "other"_a)
      .def(
          "place_of",
          [](const Table& table, const std::string& name) -> std::optional<std::size_t> {
            const Column* column = table.find(name);
            return column == nullptr ? std::nullopt
                                     : std::optional(column - table.columns().data());
          },
          "name"_a)
      .def_prop_ro("rows", &Table::rows)
      .def_prop_ro("names", &Table::names);

  nb::class_<Inputs>(module, "Inputs")
      .def_static("dense", &dense_inputs, "values"_a)
      .def_static("sparse", &sparse_inputs, "matrix"_a)
      .def_ro("rows", &Inputs::rows);
}

}  // namespace tabmlp::python
