// Binds the functions that explain, report on and export a trained model.

#include "binding.h"
#include "call.h"
#include "tabmlp/explain.h"
#include "tabmlp/export.h"
#include "tabmlp/report.h"

namespace tabmlp::python {
namespace {

using namespace nb::literals;

nb::bytes onnx_of(const Model& model, std::optional<double> interval,
                  const std::vector<double>& quantiles) {
  return bytes_of(call({}, [&](const Context& /*context*/) {
    return to_onnx(model, {.interval = interval, .quantiles = quantiles});
  }));
}

nb::bytes npz_of(const Model& model) {
  return bytes_of(call({}, [&](const Context& /*context*/) { return to_npz(model); }));
}

void write_table(const Model& model, const Table& table, const std::string& path,
                 std::optional<double> interval, const std::vector<double>& quantiles,
                 std::optional<bool> proba, const std::vector<std::string>& keep,
                 const std::optional<std::string>& sample, int threads, const Listener& listener) {
  call(listener, [&](const Context& context) {
    write_predictions(model, table, path, {{interval, threads, quantiles}, proba, keep, sample},
                      context);
    return true;
  });
}

// Returns (column, mean, standard deviation) of each feature's permutation importance.
std::vector<std::tuple<std::string, double, double>> importances_of(const Model& model,
                                                                    const Table& table, int threads,
                                                                    const Listener& listener) {
  return call(listener, [&](const Context& context) {
    std::vector<std::tuple<std::string, double, double>> rows;
    for (const Importance& each : explain(model, table, {.threads = threads}, context)) {
      rows.emplace_back(each.column, each.mean, each.deviation);
    }
    return rows;
  });
}

// Returns the embedding [row][width] as a flat array, and its width.
std::pair<ArrayOut<float>, std::size_t> embedding_of(const Model& model, const Table& table,
                                                     std::optional<int> layer, bool tsne,
                                                     int threads, const Listener& listener) {
  Embedding embedding = call(listener, [&](const Context& context) {
    return embed(model, table, {.layer = layer, .tsne = tsne, .threads = threads}, context);
  });
  return {array_of(std::move(embedding.values)), embedding.width};
}

std::string report_of(const Model& model, const Table* labelled, int threads,
                      const Listener& listener) {
  return call(listener, [&](const Context& context) {
    return labelled != nullptr ? report(model, *labelled, {.threads = threads}, context)
                               : models_report({{"The model", model}});
  });
}

}  // namespace

void bind_views(nb::module_& module) {
  module.def("to_onnx", &onnx_of, "model"_a, "interval"_a.none(), "quantiles"_a);
  module.def("write_predictions", &write_table, "model"_a, "table"_a, "path"_a, "interval"_a.none(),
             "quantiles"_a, "proba"_a.none(), "keep"_a, "sample_submission"_a.none(), "threads"_a,
             "listener"_a);
  module.def("to_npz", &npz_of, "model"_a);
  module.def("explain", &importances_of, "model"_a, "table"_a, "threads"_a, "listener"_a);
  module.def("embed", &embedding_of, "model"_a, "table"_a, "layer"_a.none(), "tsne"_a, "threads"_a,
             "listener"_a);
  module.def("report", &report_of, "model"_a, "labelled"_a.none(), "threads"_a, "listener"_a);
}

}  // namespace tabmlp::python
