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
void bind_files(nb::module_& module);
void bind_views(nb::module_& module);
void bind_drop_ins(nb::module_& module);
void bind_cluster(nb::module_& module);

// The model alone goes to Python as one, so that no result about the training rows goes with it.
using Fitted = std::pair<Model, Predictions>;
inline Fitted fitted(TrainedModel trained) { return {trained, std::move(trained.out_of_fold)}; }

// With each trial's changes, score, seconds and reason for being dropped.
using Tuned = std::pair<Fitted, std::vector<std::tuple<Options, double, double, std::string>>>;
Tuned tuned(Tuning tuning);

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

// A flat array that takes over the vector's memory.
template <class T>
ArrayOut<T> array_of(std::vector<T> values) {
  auto* kept = new std::vector<T>(std::move(values));
  const nb::capsule owner(kept, [](void* p) noexcept { delete static_cast<std::vector<T>*>(p); });
  return {kept->data(), {kept->size()}, owner};
}

}  // namespace tabmlp::python
