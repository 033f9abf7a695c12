#pragma once

#include <cstddef>
#include <cstdint>

#include "base/matrix.h"
#include "base/thread_pool.h"
#include "tabmlp/context.h"

namespace tabmlp {

// Finding neighbours compares all pairs of rows.
inline constexpr std::size_t kMaxTsneRows = 50'000;

// Barnes-Hut t-SNE (van der Maaten, 2014) with scikit-learn's settings: perplexity 30, angle 0.5,
// and exaggeration 12 in the first third of the iterations. Gives [row][2].
Matrix<float> tsne(const Matrix<float>& points, int iterations, std::uint64_t seed,
                   ThreadPool& pool, const Context& context);

}  // namespace tabmlp
