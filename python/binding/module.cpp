// Defines the extension module tabmlp._core, with its exceptions and progress callbacks.

#include "base/machine.h"
#include "binding.h"
#include "call.h"
#include "mlp/curve.h"

namespace tabmlp::python {
namespace {

using namespace nb::literals;

// Declares a Python exception and translates the C++ exception `Thrown` into it. nanobind tries the
// latest translator first, so a base class must be bound before its subclasses.
template <class Thrown>
nb::handle bind_error(nb::module_& module, const char* name, const char* doc, nb::handle base) {
  const std::string full_name = fmt::format("{}.{}", PyModule_GetName(module.ptr()), name);
  PyObject* type = PyErr_NewExceptionWithDoc(full_name.c_str(), doc, base.ptr(), nullptr);
  module.attr(name) = nb::handle(type);
  nb::register_exception_translator(
      [](const std::exception_ptr& thrown, void* payload) {
        try {
          std::rethrow_exception(thrown);
        } catch (const Thrown& error) {
          PyErr_SetString(static_cast<PyObject*>(payload), in_python_terms(error.what()).c_str());
        }
      },
      type);
  return type;
}

void bind_progress(nb::module_& module) {
  nb::class_<Progress> progress(
      module, "Progress",
      "The latest check of training, averaged over members; NaN if unmeasured.");
  progress.def_ro("fraction", &Progress::fraction).def_ro("metric", &Progress::metric);
  for (std::size_t i = 0; i < kCurveFields.size(); ++i) {
    progress.def_prop_ro(kCurveNames[i],
                         [i](const Progress& p) { return p.latest.*kCurveFields[i]; });
  }
  nb::class_<Listener>(module, "Listener")
      .def(nb::init<decltype(Listener::on_notice), decltype(Listener::on_point),
                    decltype(Listener::on_warning)>(),
           "on_notice"_a.none() = nb::none(), "on_point"_a.none() = nb::none(),
           "on_warning"_a.none() = nb::none());
}

}  // namespace
}  // namespace tabmlp::python

NB_MODULE(_core, module) {
  using namespace tabmlp;
  using namespace tabmlp::python;
  module.attr("version") = TABMLP_VERSION;
  const nb::handle error =
      bind_error<Error>(module, "Error", "Bad data or a failed run.", PyExc_ValueError);
  bind_error<UsageError>(module, "UsageError",
                         "An option that is unknown, out of range or does not apply.", error);
  bind_progress(module);
  bind_options(module);
  bind_tables(module);
  bind_models(module);
  bind_records(module);
  bind_forecasts(module);
  bind_files(module);
  bind_views(module);
  bind_drop_ins(module);
  bind_cluster(module);
  module.def("available_threads", [] { return available_threads(); });
}
