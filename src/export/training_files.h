#pragma once

#include "tabmlp/train.h"

namespace tabmlp {

// Throws, before any work, if a file that `history`, `oof` or `checkpoint` names cannot be written.
void check_training_files(const Options& options, const Context& context);

// Writes the files that the options `history` and `oof` name.
void write_training_files(const TrainedModel& model, const Table& table, const Options& options,
                          const Context& context);

}  // namespace tabmlp
