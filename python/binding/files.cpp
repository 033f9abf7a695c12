#include "files.h"

#include <algorithm>
#include <charconv>

#include "base/files.h"
#include "base/formats.h"
#include "binding.h"
#include "cli/run.h"
#include "ensemble/parts.h"
#include "schema/open.h"
#include "table/cells.h"
#include "table/unicode.h"

namespace tabmlp::python {
namespace {

using namespace nb::literals;

// Calls a function of tabmlp._files. A Python exception becomes an Error whose message starts with
// `action`, but KeyboardInterrupt passes through unchanged.
template <class Result, class Call>
Result ask_python(const OnCaller& on_caller, const std::string& action, const Call& ask) {
  Result result;
  std::optional<std::string> message;
  on_caller([&] {
    try {
      result = ask(nb::module_::import_("tabmlp._files"));
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_Exception)) throw;
      const nb::object text = nb::str(error.value()).attr("encode")("utf-8", "backslashreplace");
      message = join(split(trim(nb::bytes(text).c_str()), '\n'), " ");
    }
  });
  if (message) fail("{}: {}", action, *message);
  return result;
}

std::string string_of(const nb::object& object) {
  const nb::bytes bytes(object);
  return {bytes.c_str(), bytes.size()};
}

// Chooses the Arrow type in which to write a column. It is the type that a CSV reader would infer,
// unless that would change a cell: 007, for example, stays a string.
const char* arrow_type(const Cells& cells) {
  if (cells.declared == Declared::strings) return "string";
  bool reals = true, integers = true, booleans = true;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    const Cell cell = cells[row];
    if (cell.is_word() && cell.word() == 0) continue;  // Word 0 is the empty cell.
    reals &= cell.style == Style::kBinary;
    if (reals) continue;
    const std::string text = cells.text(cell);
    std::int64_t whole = 0;
    std::from_chars(text.data(), text.data() + text.size(), whole);
    integers &= text == std::to_string(whole);
    booleans &= text == "True" || text == "False";
  }
  return reals ? "float64" : integers ? "int64" : booleans ? "bool" : "string";
}

// Returns each column as (name, Arrow type, values). The values are a float64 array, or else
// strings for Python to cast.
nb::list columns_of(const Table& table) {
  nb::list columns;
  for (const Column& column : table.columns()) {
    const Cells& cells = column.cells();
    const std::string_view type = arrow_type(cells);
    std::vector<double> reals;
    nb::list texts;
    for (std::size_t row = 0; row < cells.size(); ++row) {
      if (type == "float64") {
        reals.push_back(cells[row].is_word() ? kNoValue : cells[row].value);
      } else {
        const std::string text = column.text(row);
        texts.append(text.empty() ? nb::none() : nb::cast(text));
      }
    }
    const nb::object values = type == "float64" ? nb::cast(array_of(std::move(reals))) : texts;
    columns.append(nb::make_tuple(column.name(), std::string(type), values));
  }
  return columns;
}

// Reads a file of any supported format. If a model is given, the file is read as that model's
// input.
Table read_any(const nb::bytes& encoded_path, const Options& options, const Listener& listener,
               const Model* model) {
  const std::string path = string_of(encoded_path);
  return call(listener, [&](const Context& context) {
    if (model == nullptr) return read_table(path, options, context);
    return open_table(path, model->parts().schema, Purpose::predict, options, context).rest();
  });
}

// Runs a file operation, and raises its failure as OSError, which is what Python callers expect.
template <class Action>
auto raising_os_error(const Action& action) {
  try {
    return action();
  } catch (const Error& error) {
    PyErr_SetString(PyExc_OSError, printable(error.what()).c_str());
    throw nb::python_error();
  }
}

// Runs the command-line program. It stays on the calling thread, so it can call Python directly.
int run_command(const std::vector<nb::bytes>& arguments) {
  std::vector<std::string> words(arguments.size());
  std::ranges::transform(arguments, words.begin(), string_of);
  const OnCaller at_once = [](const std::function<void()>& event) { event(); };
  Context host;
  add_file_formats(host, at_once);
  return cli::run(words, host);
}

}  // namespace

void add_file_formats(Context& context, const OnCaller& on_caller) {
  context.read_other = [&on_caller](const std::string& path) {
    return ask_python<std::optional<Table>>(
        on_caller, "cannot read " + path, [&](nb::handle files) {
          return nb::cast<std::optional<Table>>(files.attr("read_columnar")(bytes_of(path)));
        });
  };
  context.read_sheet = [&on_caller](const std::string& path) {
    using Sheet = std::optional<std::string>;
    return ask_python<Sheet>(on_caller, "cannot read " + path, [&](nb::handle files) {
      const nb::object sheet = files.attr("read_sheet")(bytes_of(path));
      return sheet.is_none() ? Sheet() : string_of(sheet);
    });
  };
  context.encode_table = [&on_caller](const Table& table, const std::string& format) {
    return ask_python<std::string>(on_caller, "cannot write " + format, [&](nb::handle files) {
      return string_of(files.attr("encode_table")(columns_of(table), format));
    });
  };
}

void bind_files(nb::module_& module) {
  nb::enum_<Output>(module, "Output")
      .value("model", Output::model)
      .value("report", Output::report)
      .value("onnx", Output::onnx)
      .value("npz", Output::npz);
  module.def(
      "check_output",
      [](const std::string& path, Output output) {
        check_output_name(path, output);
        raising_os_error([&] { check_writable(path); });
      },
      "path"_a, "output"_a);
  module.def(
      "write_file",
      [](const std::string& path, const nb::bytes& data) {
        raising_os_error([&] { write_file(path, {data.c_str(), data.size()}); });
      },
      "path"_a, "data"_a);
  module.def("read_table", read_any, "path"_a, "options"_a, "listener"_a, "model"_a.none());
  module.def("run_command", run_command, "arguments"_a);
}

}  // namespace tabmlp::python
