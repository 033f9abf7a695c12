#pragma once

#include "report/sections.h"

namespace tabmlp {

// Gives the verdict the score of a linear model on the model's columns and, unless `own_folds`, on
// its splits. Its penalty is the one of a few that validates best.
void add_linear_baseline(html::Verdict& verdict, const Model& model, const html::Sample& sample,
                         bool new_folds, const Table* valid, int threads, const Context& context);

}  // namespace tabmlp
