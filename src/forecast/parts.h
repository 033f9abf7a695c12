#pragma once

#include "forecast/error_model.h"
#include "forecast/options.h"

namespace tabmlp {

// All that a Forecaster holds and saves. None of it is a value of the history.
struct ForecasterParts {
  Options options;
  HistoryFormat format;
  PointModel model;
  double share = 0;  // The network's weight in the blend.
  ErrorModel errors;
  Backtest backtest;
};

// A few sentences on the step, the seasons and the blend.
std::string describe_method(const ForecasterParts& parts);

// Reads a history and any future as the forecaster needs them.
History read_for_forecast(const ForecasterParts& parts, const Table& table, const Table* future,
                          int threads, const Context& context);

// Forecasts each series from its end. `table` is the one that the history was read from.
Forecast forecast_history(const ForecasterParts& parts, const History& history, const Table& table,
                          const PredictOptions& options, const Context& context);

// Throws if a forecast of this history would pass a limit.
void check_forecast_size(const History& history, const Timeline& timeline, std::int64_t horizon);

}  // namespace tabmlp
