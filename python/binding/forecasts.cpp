// Binds the Forecaster and its forecasts.

#include "base/archive.h"
#include "binding.h"
#include "call.h"
#include "forecast/parts.h"

namespace tabmlp::python {
namespace {

using namespace nb::literals;

// The backtests' points go to Python apart, so that a pickled forecaster holds no history.
struct Backtested {
  std::shared_ptr<const BacktestPoints> points;
};

Forecaster from_bytes(const nb::bytes& data) {
  return Forecaster::from_bytes({data.c_str(), data.size()});
}

std::vector<std::string> time_texts(const Forecast& forecast, const std::string& name) {
  const Column& column = *forecast.table.find(name);
  std::vector<std::string> texts(forecast.rows);
  for (std::size_t row = 0; row < texts.size(); ++row) texts[row] = column.text(row);
  return texts;
}

void bind_forecaster(nb::module_& module) {
  nb::class_<Forecaster>(module, "Forecaster")
      .def_static("from_bytes", &from_bytes, "data"_a)
      .def("to_bytes", [](const Forecaster& self) { return bytes_of(self.to_bytes()); })
      .def("__getstate__", [](const Forecaster& self) { return bytes_of(self.to_bytes()); })
      .def("__setstate__", [](Forecaster& self,
                              const nb::bytes& data) { new (&self) Forecaster(from_bytes(data)); })
      .def_prop_ro("options", &Forecaster::options)
      .def_prop_ro("step", &Forecaster::step)
      .def_prop_ro("seasons", &Forecaster::seasons)
      .def_prop_ro("known_columns", &Forecaster::known_columns)
      .def_prop_ro("has_dates",
                   [](const Forecaster& self) { return self.parts().format.timeline.has_dates(); })
      .def_prop_ro("step_length",
                   [](const Forecaster& self) { return self.parts().format.timeline.length(); })
      .def_prop_ro("local_clock",
                   [](const Forecaster& self) { return self.parts().format.local_clock; })
      .def_prop_ro("has_offsets",
                   [](const Forecaster& self) {
                     return self.parts().format.time().offsets == Offsets::present;
                   })
      .def_prop_ro("backtest",
                   [](const Forecaster& self) { return metrics_of(self.backtest().scores); })
      .def_prop_ro(
          "seasonal_naive",
          [](const Forecaster& self) { return metrics_of(self.backtest().seasonal_naive); })
      .def("with_horizon", &Forecaster::with_horizon, "steps"_a)
      .def("unused_columns", &Forecaster::unused_columns, "history"_a, "future"_a)
      .def(
          "predict",
          [](const Forecaster& self, const Table& history, const Table* future,
             std::optional<double> interval, const std::vector<double>& quantiles, int threads,
             const Listener& listener) {
            return call(listener, [&](const Context& context) {
              return self.predict(history, {interval, threads, quantiles}, context, future);
            });
          },
          "history"_a, "future"_a.none(), "interval"_a.none(), "quantiles"_a, "threads"_a,
          "listener"_a)
      .def(
          "report",
          [](const Forecaster& self, const Table& history, const Table* future,
             const Backtested* backtested, double interval, int threads) {
            return call({}, [&](const Context& context) {
              return forecast_report(
                  self, history,
                  {{interval, threads}, {}, backtested != nullptr ? backtested->points : nullptr},
                  context, future);
            });
          },
          "history"_a, "future"_a.none(), "backtested"_a.none(), "interval"_a, "threads"_a);
}

}  // namespace

void bind_forecasts(nb::module_& module) {
  const nb::class_<Backtested> backtested(module, "Backtested");
  nb::class_<Forecast, Predictions>(module, "Forecast")
      .def_prop_ro("names", [](const Forecast& self) { return self.table.names(); })
      .def("times", [](const Forecast& self) { return array_of(self.times); })
      .def("history_rows", [](const Forecast& self) { return array_of(self.history_rows); })
      .def("texts", &time_texts, "name"_a);
  bind_forecaster(module);
  module.def(
      "train_forecaster",
      [](const Table& history, const Options& options, const Table* future,
         const Listener& listener) {
        const TrainedForecaster trained = call(listener, [&](const Context& context) {
          return train_forecaster(history, options, context, future);
        });
        return std::pair<Forecaster, Backtested>(trained, {trained.backtest_points});
      },
      "history"_a, "options"_a, "future"_a.none(), "listener"_a);
  module.def(
      "kind_of_file",
      [](const nb::bytes& data) {
        return Archive::kind_of({data.c_str(), data.size()});
      },
      "data"_a);
}

}  // namespace tabmlp::python
