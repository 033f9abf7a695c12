#pragma once

#include "forecast/history.h"

// Reads the table of columns that are known in advance.
namespace tabmlp {

// Appends the known columns of the next `steps` periods. Throws if `future` lacks one of them.
// `table` is the one that the history was read from.
void add_future(History& history, const Table& table, const Table& future,
                const HistoryFormat& format, int steps, const Context& context);

}  // namespace tabmlp
