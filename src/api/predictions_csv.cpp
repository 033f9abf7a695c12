#include "api/predictions_csv.h"

#include <unistd.h>

#include <vector>

#include "base/fail.h"
#include "base/machine.h"
#include "features/open.h"
#include "model/parts.h"
#include "model/predictor.h"
#include "table/unicode.h"
#include "table/writer.h"

namespace tabmlp {
namespace {

class PredictionsWriter {
 public:
  // Writes the header. Those of the model's id columns that `first` lacks are left out.
  PredictionsWriter(const Model& model, const Table& first, const std::string& path, bool proba,
                    bool interval)
      : csv_(path),
        schema_(model.parts().schema),
        classes_(model.classes()),
        targets_(model.targets()),
        proba_(proba),
        interval_(interval),
        on_terminal_(path == "-" && isatty(STDOUT_FILENO) == 1) {
    for (const auto& [name, column] : schema_.ids_in(first)) text(name);
    for (const std::string& name : targets_) {
      text(name);
      if (interval_) text(name + "_low"), text(name + "_high");
    }
    for (const std::string& label : classes_) {
      if (proba_) text(targets_.front() + "_" + label);
    }
    csv_.end_row();
  }

  void write(const Table& table, const Predictions& predictions) {
    const auto ids = schema_.ids_in(table);
    for (std::size_t row = 0; row < predictions.rows; ++row) {
      for (const auto& [name, column] : ids) text(column->text(row));
      classes_.empty() ? write_numbers(predictions, row) : write_class(predictions, row);
      csv_.end_row();
    }
  }

  void commit() { csv_.commit(); }

 private:
  void write_numbers(const Predictions& predictions, std::size_t row) {
    for (std::size_t at = row * targets_.size(); at < (row + 1) * targets_.size(); ++at) {
      csv_.number(predictions.values[at]);
      if (interval_) csv_.number(predictions.low[at]), csv_.number(predictions.high[at]);
    }
  }

  void write_class(const Predictions& predictions, std::size_t row) {
    const std::int32_t label = predictions.labels[row];
    text(label < 0 ? std::string_view() : classes_[label]);
    // The networks work in floats, so more digits would be noise.
    for (std::size_t k = 0; proba_ && k < classes_.size(); ++k) {
      csv_.number(static_cast<float>(predictions.values[row * classes_.size() + k]));
    }
  }

  void text(std::string_view cell) { on_terminal_ ? csv_.text(printable(cell)) : csv_.text(cell); }

  CsvWriter csv_;
  const Schema& schema_;
  std::vector<std::string> classes_, targets_;
  bool proba_, interval_, on_terminal_;
};

}  // namespace

void write_predictions(const Model& model, const Table& table, const Predictions& predictions,
                       const std::string& path, bool proba) {
  PredictionsWriter writer(model, table, path, proba, !predictions.low.empty());
  writer.write(table, predictions);
  writer.commit();
}

void Extras::check(bool classifier) const {
  if (proba && !classifier) {
    fail<UsageError>(
        "--proba is for classification; for a regression's uncertainty, use --interval");
  }
  if (interval && classifier) refuse_class_interval();
}

std::size_t predict_file(const Model& model, const std::string& input, const std::string& output,
                         const Extras& extras, const Options& options, const Context& context) {
  extras.check(model.is_classifier());
  Predictor predictor(model, {extras.interval, threads_or_default(options.threads)});
  TableReader reader = open_table(input, model.parts().schema, Purpose::predict, options, context);
  std::optional<Table> chunk = reader.next();
  PredictionsWriter writer(model, *chunk, output, extras.proba, extras.interval.has_value());
  std::size_t rows = 0;
  for (; chunk; chunk = reader.next()) {
    writer.write(*chunk, predictor.predict(*chunk, context));
    rows += chunk->rows();
    context.throw_if_cancelled();
  }
  writer.commit();
  predictor.report(context);
  return rows;
}

}  // namespace tabmlp
