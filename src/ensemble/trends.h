#pragma once

#include <span>

#include "ensemble/encoded.h"

namespace tabmlp {

// Finds the trends that these rows of a regression support, and gives them to the encoder, which
// must have its generated features already. The inputs must then be encoded again.
void fit_trends(Encoded& encoded, std::span<const Values> features, RowSpan rows, ThreadPool& pool);

}  // namespace tabmlp
