#pragma once

#include "options/registry.h"

// Which of the options in options.def a forecaster takes.
namespace tabmlp {

bool is_forecast_option(const OptionInfo& info);

// Throws UsageError unless they all apply, and are enough to train a forecaster.
void check_forecast_options(const Options& options);

}  // namespace tabmlp
