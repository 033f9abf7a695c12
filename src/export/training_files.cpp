#include "export/training_files.h"

#include "base/files.h"
#include "base/formats.h"
#include "ensemble/parts.h"
#include "export/history.h"
#include "export/predictions_csv.h"

namespace tabmlp {

void check_training_files(const Options& options, const Context& context) {
  const auto check = [&](const std::optional<std::string>& path, Output output) {
    if (!path) return;
    check_output_name(*path, output, context);
    check_writable(*path);
  };
  check(options.history, Output::history);
  check(options.oof, Output::table);
  check(options.checkpoint, Output::checkpoint);
}

void write_training_files(const TrainedModel& model, const Table& table, const Options& options,
                          const Context& context) {
  if (options.history) write_history(model.history(), model.metric(), *options.history, context);
  if (options.oof) {
    const ModelParts& parts = model.parts();
    write_columns(model, table, model.out_of_fold,
                  choose_columns(parts.schema, parts.target, table, {}, true, context),
                  *options.oof, context);
  }
}

}  // namespace tabmlp
