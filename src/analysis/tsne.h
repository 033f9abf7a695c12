#pragma once

#include <cstddef>
#include <cstdint>

#include "base/matrix.h"
#include "base/thread_pool.h"
#include "tabmlp/context.h"

// Maps high-dimensional rows, such as a hidden layer's activations, to two dimensions for plotting.
namespace tabmlp {

// The neighbour search compares all pairs of rows, so its time grows with the square of their
// number.
inline constexpr std::size_t kMaxTsneRows = 50'000;

// Runs Barnes-Hut t-SNE (van der Maaten, 2014) on points [row][dimension], and returns [row][2]. As
// in scikit-learn, the perplexity is 30, the angle 0.5 and the early exaggeration 12. The
// exaggeration lasts for the first third of the iterations.
Matrix<float> tsne(const Matrix<float>& points, int iterations, std::uint64_t seed,
                   ThreadPool& pool, const Context& context);

}  // namespace tabmlp
