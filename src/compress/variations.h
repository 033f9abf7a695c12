#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "base/thread_pool.h"
#include "schema/rows.h"

namespace tabmlp {

// Makes `count` rows like the given ones, for a model to be imitated on. Each is one of `rows`,
// with some of its cells taken from another, or moved part of the way there. A few become missing
// or unknown.
std::vector<Values> vary_rows(std::span<const Values> columns, RowSpan rows, std::size_t count,
                              std::uint64_t seed, ThreadPool& pool);

}  // namespace tabmlp
