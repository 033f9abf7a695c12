#include "export/predictions_csv.h"

#include <algorithm>
#include <vector>

#include "base/fail.h"
#include "base/files.h"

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
  using Kind = OutputColumn::Kind;

  // Writes the header. `first` is the first chunk of the input.
  PredictionsWriter(const Model& model, const Table& first, std::vector<OutputColumn> columns,
                    const std::string& path, const Context& context)
      : writer_(path, context),
        classes_(model.classes()),
        width_(model.parts().target.width()),
        columns_(std::move(columns)) {
    for (const auto& [name, kind, index, source] : columns_) {
      if (kind == Kind::copy) {
        writer_.add_column_like(name, first.find(source)->cells());
      } else {
        writer_.add_column(name,
                           kind == Kind::label ? type_of_labels(classes_) : Declared::nothing);
      }
    }
    writer_.end_row();
  }

  void write(const Table& table, const Predictions& predictions) {
    std::vector<const Column*> sources;
    sources.reserve(columns_.size());
    for (const OutputColumn& column : columns_)
      sources.push_back(column.kind == Kind::copy ? table.find(column.source) : nullptr);
    for (std::size_t row = 0; row < predictions.rows; ++row) {
      for (std::size_t i = 0; i < columns_.size(); ++i)
        write_cell(columns_[i], sources[i], predictions, row);
      writer_.end_row();
    }
  }

  void commit() { writer_.commit(); }

 private:
  void write_cell(const OutputColumn& column, const Column* source, const Predictions& predictions,
                  std::size_t row) {
    const std::size_t at = row * width_ + column.index;
    switch (column.kind) {
      case Kind::copy: return writer_.text(source->text(row));
      case Kind::label: {
        const std::int32_t label = predictions.labels[row];
        return writer_.text(label < 0 ? std::string_view() : classes_[label]);
      }
      // The networks compute in float32, so further digits would only be noise.
      case Kind::probability: return writer_.number(static_cast<float>(predictions.values[at]));
      case Kind::value: return writer_.number(predictions.values[at]);
      case Kind::low: return writer_.number(predictions.low[at]);
      case Kind::high: return writer_.number(predictions.high[at]);
      case Kind::quantile: {
        const std::size_t per_row = predictions.quantiles.size() / predictions.rows;
        return writer_.number(predictions.quantiles[row * per_row + column.index]);
      }
    }
  }

  TableWriter writer_;
  std::vector<std::string> classes_;
  std::size_t width_;
  std::vector<OutputColumn> columns_;
};

std::vector<OutputColumn> columns_for(const Model& model, const Table& input,
                                      const OutputOptions& options, const Context& context) {
  // log_loss is also the default metric, so it does not show that the user asked for probabilities.
  const bool by_metric = model.metric() != "log_loss" && needs_probabilities(model.metric());
  return choose_columns(model.parts().schema, model.parts().target, input, options, by_metric,
                        context);
}

}  // namespace

void write_columns(const Model& model, const Table& table, const Predictions& predictions,
                   const std::vector<OutputColumn>& columns, const std::string& path,
                   const Context& context) {
  PredictionsWriter writer(model, table, columns, path, context);
  writer.write(table, predictions);
  writer.commit();
}

void write_predictions(const Model& model, const Table& table, const std::string& path,
                       const OutputOptions& options, const Context& context) {
  check_output_name(path, Output::table, context);
  if (options.sample_submission && same_file(path, *options.sample_submission))
    fail<UsageError>("{} is the sample submission; choose another name for the output", path);
  const std::vector<OutputColumn> columns = columns_for(model, table, options, context);
  write_columns(model, table, model.predict(table, options, context), columns, path, context);
}

std::size_t predict_file(const Model& model, const std::string& input, const std::string& output,
                         const OutputOptions& extras, const Options& options,
                         const Context& context) {
  Predictor predictor(model, {extras.interval, options.threads, extras.quantiles});
  TableReader reader = open_table(input, model.parts().schema, Purpose::predict, options, context);
  std::optional<Table> chunk = reader.next();
  PredictionsWriter writer(model, *chunk, columns_for(model, *chunk, extras, context), output,
                           context);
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
