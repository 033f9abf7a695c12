#pragma once

#include <vector>

#include "schema/schema.h"
#include "tabmlp/context.h"
#include "tabmlp/options.h"
#include "tabmlp/table.h"
#include "validation/splits.h"

// Applies --drop-rows and --drop-outliers, which keep rows out of training.
namespace tabmlp {

// Returns a flag for each row of the table that is true if it is dropped, and reports how many are.
// Only `candidates` can be dropped, and only they give the medians and deviations of the robust
// z-score.
std::vector<bool> rows_to_drop(const Table& table, const Schema& schema, const Rows& candidates,
                               const Options& options, const Context& context);

}  // namespace tabmlp
