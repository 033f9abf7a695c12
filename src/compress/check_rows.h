#pragma once

#include "ensemble/parts.h"

namespace tabmlp {

// Warns if the rows are unlike the training rows, or cover only a part of them. A student is right
// only where it has been taught, and its agreement on more such rows would not show that.
void check_rows(const ModelParts& teacher, const Table& table, std::span<const Values> columns,
                ThreadPool& pool, const Context& context);

}  // namespace tabmlp
