// Takes rows as Python objects, which for a few rows is much quicker than going through Arrow.

#include <nanobind/stl/string_view.h>

#include <cmath>

#include "binding.h"
#include "ensemble/parts.h"
#include "table/cells.h"
#include "tabmlp/row_predictor.h"

namespace tabmlp::python {
namespace {

using namespace nb::literals;

// Calls one of `number(value, is_whole)` and `text(value)`. Returns false for any other type than
// None, bool, int, float and str, and for an integer with more digits than a double.
template <class Number, class Text>
bool visit_cell(nb::handle cell, const Number& number, const Text& text) {
  std::string_view string;
  if (PyFloat_Check(cell.ptr())) {
    const double value = PyFloat_AsDouble(cell.ptr());
    if (std::isinf(value)) return false;
    std::isnan(value) ? text("") : number(value, false);
  } else if (cell.is_none() || PyBool_Check(cell.ptr())) {
    text(cell.is_none() ? "" : cell.ptr() == Py_True ? "True" : "False");
  } else if (std::int64_t whole = 0; PyIndex_Check(cell.ptr()) != 0 && nb::try_cast(cell, whole) &&
                                     std::abs(static_cast<double>(whole)) < 1e15) {
    number(static_cast<double>(whole), true);
  } else if (PyUnicode_Check(cell.ptr()) && nb::try_cast(cell, string)) {
    text(string);
  } else {
    return false;
  }
  return true;
}

// Returns nothing if a cell is of a type that visit_cell() does not take.
std::optional<Table> table_of(const std::vector<std::string>& names,
                              const nb::typed<nb::list, nb::any>& rows, const std::string& source) {
  std::vector<Cells> cells(names.size());
  for (const nb::handle row : rows) {
    for (std::size_t j = 0; j < names.size(); ++j) {
      const auto number = [&](double value, bool is_whole) {
        cells[j].push({value, is_whole ? std::uint8_t{0} : Style::kBinary});
      };
      if (!visit_cell(row[j], number, [&](std::string_view text) { cells[j].push_text(text); }))
        return std::nullopt;
    }
  }
  std::vector<Column> columns;
  columns.reserve(names.size());
  for (std::size_t j = 0; j < names.size(); ++j)
    columns.emplace_back(names[j], std::move(cells[j]));
  return Table(std::move(columns), source);
}

// It holds the GIL throughout, so Python's threads can share one.
class RecordPredictor {
 public:
  explicit RecordPredictor(const Model& model)
      : model_(model), predictor_(model), schemas_(model.parts().schema.with_role(Role::feature)) {
    for (const std::string& name : predictor_.columns())
      names_.emplace_back(name.data(), name.size());
  }

  // Returns the row's values and its label, or nothing if the record has anything to remark on,
  // such as an absent key or a word for a number. Predicting it as a table then gives the message.
  std::optional<std::pair<std::vector<double>, std::size_t>> predict(
      const nb::typed<nb::dict, nb::str, nb::any>& record) {
    for (std::size_t j = 0; j < names_.size(); ++j) {
      PyObject* cell = PyDict_GetItem(record.ptr(), names_[j].ptr());
      if (cell == nullptr || !set(j, cell)) return std::nullopt;
    }
    const std::span<const double> values = predictor_.predict();
    if (std::isnan(values[0])) return std::nullopt;
    return {{{values.begin(), values.end()}, model_.is_classifier() ? model_.label_of(values) : 0}};
  }

 private:
  bool set(std::size_t column, nb::handle cell) {
    const ColumnSchema& schema = *schemas_[column];
    const bool takes_number = schema.type == ColumnType::numeric || schema.type == ColumnType::date;
    // A table takes no bare number for a date, and warns of one in a column of percentages or
    // times.
    const bool doubts_number = schema.type == ColumnType::date || schema.time_of_day ||
                               schema.unit == "%" || schema.unit == "M";
    bool sure = true;
    const auto number = [&](double value, bool is_whole) {
      sure = !doubts_number;
      if (is_whole && !takes_number) return predictor_.set(column, fmt::format("{:.0f}", value));
      predictor_.set(column, value);
    };
    const auto text = [&](std::string_view value) {
      if (takes_number && value.empty()) return predictor_.set(column, kNoValue);
      predictor_.set(column, value);
    };
    try {
      if (visit_cell(cell, number, text)) return sure;
      // Python's dates and timestamps print as ISO 8601.
      if (schema.type == ColumnType::date) text(nb::str(cell).c_str());
      return schema.type == ColumnType::date;
    } catch (const Error&) {
      return false;
    }
  }

  Model model_;
  RowPredictor predictor_;
  std::vector<const ColumnSchema*> schemas_;
  std::vector<nb::str> names_;
};

}  // namespace

void bind_records(nb::module_& module) {
  module.def("table_of_rows", &table_of, "names"_a, "rows"_a, "source"_a);
  nb::class_<RecordPredictor>(module, "RecordPredictor")
      .def(nb::init<const Model&>(), "model"_a)
      .def("predict", &RecordPredictor::predict, "record"_a);
}

}  // namespace tabmlp::python
