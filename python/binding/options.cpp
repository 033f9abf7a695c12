// Converts between Python's keyword arguments and Options.

#include "base/fail.h"
#include "binding.h"
#include "options/registry.h"

namespace tabmlp::python {
namespace {

using namespace nb::literals;
using Values = std::map<std::string, nb::object>;

// Accepts either a list or a single item, which becomes a list of one.
template <class T>
bool convert_list(nb::handle value, std::vector<T>& items) {
  T item;
  if (!nb::try_cast(value, item)) return nb::try_cast(value, items);
  items = {item};
  return true;
}

// Stores a Python value in an option, and returns false if it has the wrong type.
template <class T>
bool convert(nb::handle value, std::optional<T>& field) {
  return nb::try_cast(value, field.emplace());
}
bool convert(nb::handle value, option::Sizes& field) {
  return convert_list(value, field.emplace());
}
bool convert(nb::handle value, option::Texts& field) { return convert_list(value, field); }

Options make_options(const Values& values, const std::optional<std::string>& recipe) {
  Options options;
  for (const auto& entry : values) {
    const OptionInfo& info = find_option(entry.first);
    if (!std::visit([&](auto field) { return convert(entry.second, options.*field); },
                    info.field)) {
      fail<UsageError>("{} cannot be {}", info.flag(), nb::repr(entry.second).c_str());
    }
    info.check(options);
  }
  return recipe ? merge(read_recipe(*recipe), options) : options;
}

Values values_of(const Options& options) {
  Values values;
  for (const OptionInfo& info : all_options()) {
    if (info.is_set(options))
      info.visit_value(options,
                       [&](const auto& value) { values.emplace(info.name, nb::cast(value)); });
  }
  return values;
}

}  // namespace

void bind_options(nb::module_& module) {
  nb::class_<Options>(module, "Options")
      .def(nb::new_(&make_options), "values"_a, "recipe"_a = nb::none())
      .def("values", &values_of);
}

}  // namespace tabmlp::python
