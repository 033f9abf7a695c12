// Binds src/sklearn, on which the drop-in replacements for scikit-learn's estimators are built.

#include "binding.h"
#include "call.h"
#include "sklearn/mlp.h"
#include "sklearn/perceptron.h"

namespace tabmlp::python {
namespace {

using namespace nb::literals;
using drop_in::Examples;
using drop_in::Fit;
using drop_in::FullBatch;
using drop_in::Memory;
using drop_in::Shape;
using drop_in::Solver;

Shape make_shape(std::vector<int> units, const std::string& activation, const std::string& loss) {
  return {std::move(units), from_name<Activation>(activation), from_name<Loss>(loss)};
}

void init_examples(Examples* self, const Inputs& inputs, const ArrayIn<float, 2>& targets,
                   const ArrayIn<float>& weights, const ArrayIn<std::int64_t>& train,
                   const ArrayIn<std::int64_t>& valid) {
  Examples& examples = *new (self) Examples{
      &inputs, {}, vector_of<std::uint32_t>(train), vector_of<std::uint32_t>(valid)};
  examples.targets.values.width = targets.shape(1);
  examples.targets.values.values = vector_of<float>(targets);
  examples.targets.weights = vector_of<float>(weights);
}

bool is_quick(const ArrayIn<float>& parameters, double rows) {
  return static_cast<double>(parameters.size()) * rows < 5e6;
}

// Exposes an enum field to Python as a string.
template <class Enum>
void bind_named(nb::class_<Solver>& solver, const char* name, Enum Solver::*field) {
  solver.def_prop_rw(
      name, [=](const Solver& self) { return name_of(self.*field); },
      [=](Solver& self, const std::string& value) { self.*field = from_name<Enum>(value); });
}

void bind_solver(nb::module_& module) {
  nb::class_<Solver> solver(module, "Solver");
  solver.def(nb::init<>())
      .def_rw("rate", &Solver::learning_rate)
      .def_rw("bias_rate", &Solver::bias_learning_rate)
      .def_rw("power", &Solver::power)
      .def_rw("alpha", &Solver::alpha)
      .def_rw("l1_ratio", &Solver::l1_ratio)
      .def_rw("beta1", &Solver::beta1)
      .def_rw("beta2", &Solver::beta2)
      .def_rw("epsilon", &Solver::epsilon)
      .def_rw("nesterov", &Solver::nesterov)
      .def_rw("dropout", &Solver::dropout)
      .def_rw("batch_size", &Solver::batch_size)
      .def_rw("shuffle", &Solver::shuffle)
      .def_rw("seed", &Solver::seed)
      .def_rw("epochs", &Solver::epochs)
      .def_rw("early_stopping", &Solver::early_stopping)
      .def_rw("tolerance", &Solver::tolerance)
      .def_rw("patience", &Solver::patience);
  bind_named(solver, "optimizer", &Solver::optimizer);
  bind_named(solver, "rate_rule", &Solver::learning_rate_rule);
}

void bind_memory(nb::module_& module) {
  const auto to_bytes = [](Memory& memory) {
    return bytes_of(Archive::save("memory", 1, [&](Archive& a) { fields(a, memory); }));
  };
  const auto from_bytes = [](Memory& memory, const nb::bytes& bytes) {
    Memory loaded;
    Archive::load({bytes.c_str(), bytes.size()}, "memory", 1,
                  [&](Archive& a) { fields(a, loaded); });
    new (&memory) Memory(std::move(loaded));
  };
  nb::class_<Memory>(module, "Memory")
      .def(nb::init<>())
      .def_rw("rows_seen", &Memory::rows_seen)
      .def("__getstate__", to_bytes)
      .def("__setstate__", from_bytes);
}

template <auto field>
std::vector<double> curve_of(const Fit& fit) {
  std::vector<double> values;
  values.reserve(fit.curve.size());
  for (const CurvePoint& point : fit.curve) values.push_back(point.*field);
  return values;
}

void bind_perceptron(nb::module_& module) {
  using Indices = ArrayIn<std::int64_t>;
  module.def(
      "fit_perceptron",
      [](const ArrayIn<double>& parameters, const ArrayIn<double>& values, const Indices& starts,
         const Indices& indices, const ArrayIn<double>& signs, const ArrayIn<double>& weights,
         const Indices& train, const Indices& valid, const Solver& solver,
         const Listener& listener) {
        const drop_in::PerceptronExamples examples{span_of(values),
                                                   span_of(starts),
                                                   span_of(indices),
                                                   span_of(signs),
                                                   span_of(weights),
                                                   vector_of<std::uint32_t>(train),
                                                   vector_of<std::uint32_t>(valid)};
        drop_in::PerceptronFit fit = call(listener, [&](const Context& context) {
          return fit_perceptron(vector_of<double>(parameters), examples, solver, context);
        });
        return std::tuple(array_of(std::move(fit.parameters)), fit.epochs, fit.converged);
      },
      "parameters"_a, "values"_a, "starts"_a, "indices"_a, "signs"_a, "weights"_a, "train"_a,
      "valid"_a, "solver"_a, "listener"_a);
}

}  // namespace

void bind_drop_ins(nb::module_& module) {
  nb::class_<Shape>(module, "Shape")
      .def(nb::new_(&make_shape), "units"_a, "activation"_a, "loss"_a);
  nb::class_<Examples>(module, "Examples")
      .def("__init__", &init_examples, "inputs"_a, "targets"_a, "weights"_a, "train"_a, "valid"_a,
           nb::keep_alive<1, 2>());
  bind_solver(module);
  bind_memory(module);
  bind_perceptron(module);

  nb::class_<Fit>(module, "Fit")
      .def("parameters", [](const Fit& fit) { return array_of(fit.parameters); })
      .def("memory", [](const Fit& fit) { return fit.memory; })
      .def_ro("converged", &Fit::converged)
      .def_prop_ro("losses", &curve_of<&CurvePoint::training_loss>)
      .def_prop_ro("scores", &curve_of<&CurvePoint::validation_metric>);
  module.def(
      "fit_network",
      [](const Shape& shape, const ArrayIn<float>& parameters, const Examples& examples,
         const Solver& solver, const Memory& memory, int threads, const Listener& listener) {
        const bool quick =
            is_quick(parameters, static_cast<double>(examples.inputs->rows)) && solver.epochs == 1;
        return call(listener, quick, [&](const Context& context) {
          return fit(shape, span_of(parameters), examples, solver, memory, quick ? 1 : threads,
                     context);
        });
      },
      "shape"_a, "parameters"_a, "examples"_a, "solver"_a, "memory"_a, "threads"_a, "listener"_a);
  module.def(
      "network_outputs",
      [](const Shape& shape, const ArrayIn<float>& parameters, const Inputs& inputs, int threads) {
        const bool quick = is_quick(parameters, static_cast<double>(inputs.rows));
        return array_of(call({}, quick, [&](const Context& context) {
          return outputs(shape, span_of(parameters), inputs, quick ? 1 : threads, context);
        }));
      },
      "shape"_a, "parameters"_a, "inputs"_a, "threads"_a);

  nb::class_<FullBatch>(module, "FullBatch")
      .def(nb::init<Shape, Examples, double>(), "shape"_a, "examples"_a, "alpha"_a,
           nb::keep_alive<1, 3>())
      .def(
          "evaluate",
          [](FullBatch& batch, const ArrayIn<float>& parameters) {
            FullBatch::Value value = [&] {
              const nb::gil_scoped_release release;
              return batch.evaluate(span_of(parameters));
            }();
            return std::tuple(value.objective, array_of(std::move(value.gradient)), value.reported);
          },
          "parameters"_a);
}

}  // namespace tabmlp::python
