#pragma once

// Includes the whole public API. docs/shipping.md shows how to use it.

#include "tabmlp/compress.h"
#include "tabmlp/explain.h"
#include "tabmlp/export.h"
#include "tabmlp/forecast.h"
#include "tabmlp/model.h"
#include "tabmlp/report.h"
#include "tabmlp/row_predictor.h"
#include "tabmlp/train.h"
#include "tabmlp/tune.h"
