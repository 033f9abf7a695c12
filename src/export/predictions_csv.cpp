#include "export/predictions_csv.h"

#include <algorithm>
#include <vector>

#include "base/fail.h"
#include "base/machine.h"
#include "ensemble/parts.h"
#include "ensemble/predictor.h"
#include "schema/open.h"
#include "table/writer.h"

namespace tabmlp {
namespace {

// Chooses the label column's type from all the model's classes, so that it does not depend on which
// of them happen to be predicted. Labels are strings unless all are integers or booleans.
Declared type_of_labels(const std::vector<std::string>& classes) {
  const auto is_whole = [](const std::string& label) { return plain_number(label).style == 0; };
  const bool booleans = classes == std::vector<std::string>{"False", "True"};
  return booleans || std::ranges::all_of(classes, is_whole) ? Declared::nothing : Declared::strings;
}

class PredictionsWriter {
 public:
  // Writes the header. `first` is the first chunk of the input, and id columns that it lacks are
  // left out.
  PredictionsWriter(const Model& model, const Table& first, const std::string& path, bool proba,
                    bool interval, const Context& context)
      : writer_(path, context),
        schema_(model.parts().schema),
        classes_(model.classes()),
        targets_(model.targets()),
        proba_(proba),
        interval_(interval) {
    for (const auto& [name, column] : schema_.ids_in(first)) {
      writer_.add_column_like(name, column->cells());
    }
    for (const std::string& name : targets_) {
      writer_.add_column(name, type_of_labels(classes_));
      if (interval_) writer_.add_column(name + "_low"), writer_.add_column(name + "_high");
    }
    for (const std::string& label : classes_) {
      if (proba_) writer_.add_column(targets_.front() + "_" + label);
    }
    writer_.end_row();
  }

  void write(const Table& table, const Predictions& predictions) {
    const auto ids = schema_.ids_in(table);
    for (std::size_t row = 0; row < predictions.rows; ++row) {
      for (const auto& [name, column] : ids) writer_.text(column->text(row));
      classes_.empty() ? write_numbers(predictions, row) : write_class(predictions, row);
      writer_.end_row();
    }
  }

  void commit() { writer_.commit(); }

 private:
  void write_numbers(const Predictions& predictions, std::size_t row) {
    for (std::size_t at = row * targets_.size(); at < (row + 1) * targets_.size(); ++at) {
      writer_.number(predictions.values[at]);
      if (interval_) writer_.number(predictions.low[at]), writer_.number(predictions.high[at]);
    }
  }

  void write_class(const Predictions& predictions, std::size_t row) {
    const std::int32_t label = predictions.labels[row];
    writer_.text(label < 0 ? std::string_view() : classes_[label]);
    // The networks compute in float32, so further digits would only be noise.
    for (std::size_t k = 0; proba_ && k < classes_.size(); ++k) {
      writer_.number(static_cast<float>(predictions.values[row * classes_.size() + k]));
    }
  }

  TableWriter writer_;
  const Schema& schema_;
  std::vector<std::string> classes_, targets_;
  bool proba_, interval_;
};

}  // namespace

void write_predictions(const Model& model, const Table& table, const Predictions& predictions,
                       const std::string& path, bool proba, const Context& context) {
  PredictionsWriter writer(model, table, path, proba, !predictions.low.empty(), context);
  writer.write(table, predictions);
  writer.commit();
}

void Extras::check(bool classifier) const {
  if (proba == true && !classifier) {
    fail<UsageError>(
        "--proba is for classification; for a regression's uncertainty, use --interval");
  }
  if (interval && classifier) refuse_class_interval();
}

bool Extras::wants_proba(const std::optional<std::string>& metric) const {
  return proba.value_or(metric == "auc" || metric == "log_loss");
}

std::size_t predict_file(const Model& model, const std::string& input, const std::string& output,
                         const Extras& extras, const Options& options, const Context& context) {
  extras.check(model.is_classifier());
  Predictor predictor(model, {extras.interval, threads_or_default(options.threads)});
  TableReader reader = open_table(input, model.parts().schema, Purpose::predict, options, context);
  std::optional<Table> chunk = reader.next();
  // log_loss is also the default metric, so it does not show that the user asked for probabilities.
  const bool proba = extras.wants_proba(model.metric() == "log_loss" ? "" : model.metric());
  PredictionsWriter writer(model, *chunk, output, proba, extras.interval.has_value(), context);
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
