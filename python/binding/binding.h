#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/function.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "tabmlp/tune.h"

// The extension module tabmlp._core. It converts arguments and results, and decides nothing.
namespace tabmlp::python {

namespace nb = nanobind;

void bind_options(nb::module_& module);
void bind_tables(nb::module_& module);
void bind_models(nb::module_& module);
void bind_records(nb::module_& module);
void bind_forecasts(nb::module_& module);
void bind_files(nb::module_& module);
void bind_views(nb::module_& module);
void bind_drop_ins(nb::module_& module);
void bind_cluster(nb::module_& module);

// The model and its out-of-fold predictions go to Python apart, so that a pickled model holds no
// result about single training rows.
using Fitted = std::pair<Model, Predictions>;
inline Fitted fitted(TrainedModel trained) { return {trained, std::move(trained.out_of_fold)}; }

// The best model, and for each trial its changed options, score, seconds and reason for failing.
using Tuned = std::pair<Fitted, std::vector<std::tuple<Options, double, double, std::string>>>;
Tuned tuned(Tuning tuning);

using NamedValues = std::map<std::string, double>;
inline NamedValues metrics_of(const Scores& scores) {
  return {scores.metrics.begin(), scores.metrics.end()};
}

// Python's names for kCurveFields.
inline constexpr std::array kCurveNames = {
    "epoch", "step", "training_loss", "training_metric", "validation_loss", "validation_metric"};

template <class T, int Dimensions = 1>
using ArrayIn = nb::ndarray<const T, nb::ndim<Dimensions>, nb::c_contig, nb::device::cpu>;

template <class T>
using ArrayOut = nb::ndarray<nb::numpy, T>;

template <class T, class... Traits>
std::span<T> span_of(const nb::ndarray<T, Traits...>& array) {
  return {array.data(), array.size()};
}

template <class To, class T, class... Traits>
std::vector<To> vector_of(const nb::ndarray<T, Traits...>& array) {
  return std::vector<To>(array.data(), array.data() + array.size());
}

inline nb::bytes bytes_of(const std::string& text) { return nb::bytes(text.data(), text.size()); }

// A flat array that takes over the memory of a vector or a string.
template <class Values, class T = typename Values::value_type>
ArrayOut<T> array_of(Values values) {
  auto* kept = new Values(std::move(values));
  const nb::capsule owner(kept, [](void* p) noexcept { delete static_cast<Values*>(p); });
  return {kept->data(), {kept->size()}, owner};
}

}  // namespace tabmlp::python
