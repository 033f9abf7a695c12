#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "tabmlp/model.h"

// Forecasts one series or many from their history, which is a table with a row for each series and
// time. docs/forecasting.md describes the method.
namespace tabmlp {

struct ForecasterParts;
struct BacktestPoints;

// How well the latest part of the history was forecast, by models that were trained before it.
struct Backtest {
  std::size_t cuts = 0;    // The number of times from which forecasts started.
  std::size_t points = 0;  // The number of values that were scored.
  Scores scores;
  Scores seasonal_naive;  // A baseline: the value of one season before, or else the latest one.
};

// The rows are in order of series, and then of time.
struct Forecast : Predictions {
  // The series columns, the time as ISO 8601 text or a number, the target, and any bounds and
  // quantiles.
  Table table;
  // Each row's time. A date is in seconds since 1970, on the clock that the history was written in.
  std::vector<double> times;
  std::vector<std::size_t> history_rows;  // For each row, a row of its series in the history.
};

// A trained forecaster. It holds no history, is immutable and cheap to copy, and is safe to use
// from many threads.
class Forecaster {
 public:
  explicit Forecaster(std::shared_ptr<const ForecasterParts> parts) : parts_(std::move(parts)) {}

  static Forecaster load(const std::string& path);
  static Forecaster from_bytes(std::string_view bytes);
  void save(const std::string& path) const;
  [[nodiscard]] std::string to_bytes() const;

  // Forecasts the steps after the end of each series, without training. The history may be newer
  // than the one that it was trained on, and may hold other series. `future` gives the
  // known_columns() for those steps.
  [[nodiscard]] Forecast predict(const Table& history, const PredictOptions& options = {},
                                 const Context& context = {}, const Table* future = nullptr) const;

  // The same forecaster for fewer steps.
  [[nodiscard]] Forecaster with_horizon(int steps) const;

  [[nodiscard]] const Options& options() const;
  [[nodiscard]] std::string step() const;                 // Such as "1 hour" or "3 months".
  [[nodiscard]] const std::vector<int>& seasons() const;  // Each is a number of steps.
  [[nodiscard]] std::vector<std::string> known_columns() const;
  // The further columns of both tables, which it could use if it were trained anew.
  [[nodiscard]] std::vector<std::string> unused_columns(const Table& history,
                                                        const Table& future) const;
  [[nodiscard]] const Backtest& backtest() const;

  // The internals, for the library's own use.
  [[nodiscard]] const ForecasterParts& parts() const { return *parts_; }

 private:
  std::shared_ptr<const ForecasterParts> parts_;
};

// A forecaster, with the forecasts that its backtests made. Those are not saved with it.
struct TrainedForecaster : Forecaster {
  using Forecaster::Forecaster;

  std::shared_ptr<const BacktestPoints> backtest_points;
};

// `options` name the `time`, the `target`, any `series` and the `horizon`. Those other columns of
// the history that `future` has too are taken as known in advance.
TrainedForecaster train_forecaster(const Table& history, const Options& options,
                                   const Context& context = {}, const Table* future = nullptr);

// Writes the table that `tabmlp forecast` would, in the format that the name implies.
void write_forecast(const Forecast& forecast, const std::string& path, const Context& context = {});

struct ForecastReportOptions : PredictOptions {
  std::vector<std::string> warnings{};
  // From a TrainedForecaster, to draw. Without them, the page gives the backtests' scores alone.
  std::shared_ptr<const BacktestPoints> backtest_points{};
};

// Returns a self-contained HTML page of the history, the forecast and the backtests.
std::string forecast_report(const Forecaster& forecaster, const Table& history,
                            const ForecastReportOptions& options = {}, const Context& context = {},
                            const Table* future = nullptr);

}  // namespace tabmlp
