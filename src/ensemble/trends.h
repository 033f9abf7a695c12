#pragma once

#include "ensemble/encoded.h"

namespace tabmlp {

// Finds the trends that these rows of a regression support, and gives them to the encoder. The
// inputs must then be encoded again.
void fit_trends(Encoded& encoded, RowSpan rows);

}  // namespace tabmlp
