#pragma once

#include "report/sections.h"

// Trains a linear model for a report, to show how much the network gains over one.
namespace tabmlp {

// Sets the verdict's `linear` and `linear_method` from a linear model trained on the sample, with
// the same columns as `model`. It is validated on five folds if `new_folds` is set, and otherwise
// in the way that `model` was. The verdict is left as it is if no such model can be trained.
void add_linear_baseline(html::Verdict& verdict, const Model& model, const html::Sample& sample,
                         bool new_folds, const Table* valid, int threads, const Context& context);

}  // namespace tabmlp
