#pragma once

#include "tabmlp/train.h"

// Handles the files that training writes besides the model: learning curves (`history`),
// out-of-fold predictions (`oof`) and the checkpoint.
namespace tabmlp {

// Throws if one of those files cannot be written. Call it before training, so that no work is lost.
void check_training_files(const Options& options, const Context& context);

// Writes the learning curves and the out-of-fold predictions, if the options ask for them.
void write_training_files(const TrainedModel& model, const Table& table, const Options& options,
                          const Context& context);

}  // namespace tabmlp
