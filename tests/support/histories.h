#pragma once

#include <numbers>

#include "support/tables.h"
#include "tabmlp/forecast.h"

namespace tabmlp {

inline double wave(int t, double season) { return std::sin(2 * std::numbers::pi * t / season); }

// The columns t, s and y. Series s has the value make(s, t) at the times 0 to length - 1.
template <class Make>
Table history_of(int series, int length, const Make& make) {
  const auto rows = static_cast<std::size_t>(series) * length;
  return Table({column_of("t", rows, [&](int row) { return row % length; }),
                column_of("s", rows, [&](int row) { return row / length; }),
                column_of("y", rows, [&](int row) { return make(row / length, row % length); })});
}

inline Options forecasting(int horizon) {
  return {.target = "y", .time = "t", .series = "s", .horizon = horizon};
}

inline Forecast forecast_of(const Table& history, int horizon, const PredictOptions& options = {},
                            const Context& context = {}, const Table* future = nullptr) {
  return train_forecaster(history, forecasting(horizon), context, future)
      .predict(history, options, context, future);
}

}  // namespace tabmlp
