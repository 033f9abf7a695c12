#pragma once

// The whole library. docs/library.md is its manual.

#include "tabmlp/explain.h"
#include "tabmlp/export.h"
#include "tabmlp/model.h"
#include "tabmlp/report.h"
#include "tabmlp/row_predictor.h"
#include "tabmlp/train.h"
#include "tabmlp/tune.h"
