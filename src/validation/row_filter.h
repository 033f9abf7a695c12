#pragma once

#include <vector>

#include "schema/schema.h"
#include "tabmlp/context.h"
#include "tabmlp/options.h"
#include "tabmlp/table.h"
#include "validation/splits.h"

namespace tabmlp {

// Marks, for each row of the table, whether `drop_rows` or `drop_outliers` keeps it out of
// training, and reports how many go. Only `candidates` can be marked, and only they give the
// medians and deviations of the robust z-score.
std::vector<bool> rows_to_drop(const Table& table, const Schema& schema, const Rows& candidates,
                               const Options& options, const Context& context);

}  // namespace tabmlp
