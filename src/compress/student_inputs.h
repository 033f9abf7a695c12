#pragma once

#include "ensemble/parts.h"

// Chooses what the small network reads, and takes out of the encoder what then serves nothing.
namespace tabmlp {

// The inputs that the ensemble's members read, but only the leading ones of their generated
// features.
InputChoice choose_student_inputs(const ModelParts& parts);

// Removes the generated features that neither `choice` nor the networks behind the intervals read,
// and renumbers the columns of both.
void drop_unread_features(Encoder& encoder, Distribution& distribution, InputChoice& choice);

}  // namespace tabmlp
