#pragma once

#include "ensemble/encoded.h"
#include "mlp/inference.h"

// Multinomial naive Bayes on the terms of text. It judges each term alone, so it makes more of rare
// terms than a model that is trained by steps, and the two blend well (Wang and Manning, 2012).
namespace tabmlp {

struct NaiveBayesConfig {
  float smoothing = 0.3F;  // It is added to each term's total weight in each class.
};

// Its logits are linear in the terms, so it is returned as a network with no hidden layer. The
// targets must be classes, and all sparse inputs must be terms.
TrainedMlp fit_member(const NaiveBayesConfig& config, const Encoded& encoded, RowSpan rows);

}  // namespace tabmlp
