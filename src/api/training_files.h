#pragma once

#include "api/predictions_csv.h"
#include "model/history.h"
#include "tabmlp/train.h"

namespace tabmlp {

// Writes the files that the options `history` and `oof` name.
inline void write_training_files(const TrainedModel& model, const Table& table,
                                 const Options& options) {
  if (options.history) write_history(model.history(), model.metric(), *options.history);
  if (options.oof)
    write_predictions(model, table, model.out_of_fold, *options.oof, model.is_classifier());
}

}  // namespace tabmlp
