#include <nlohmann/json.hpp>

#include "cli/results.h"
#include "cli/text.h"
#include "options/registry.h"
#include "table/cells.h"

namespace tabmlp::cli {
namespace {

using Json = nlohmann::ordered_json;  // it writes NaN as null

// Prints ASCII only, which is safe on any terminal. Invalid UTF-8, as a path may hold, is replaced.
std::string printed(const Json& json) {
  return json.dump(-1, ' ', true, Json::error_handler_t::replace) + '\n';
}

Json metrics_of(const Scores& scores) {
  Json json = Json::object();
  for (const auto& [name, value] : scores.metrics) json[name] = value;
  return json;
}

void add_classes(const Scores& scores, Json& json) {
  auto row = scores.confusion.begin();
  for (const ClassScores& c : scores.classes) {
    json["classes"].push_back({{"label", c.label},
                               {"precision", c.precision},
                               {"recall", c.recall},
                               {"f1", c.f1},
                               {"support", c.support}});
    json["confusion"].push_back(std::vector(row, row + std::ssize(scores.classes)));
    row += std::ssize(scores.classes);
  }
}

Json overview_of(const Model& model) {
  Json json = {{"task", name_of(task_of(model))},
               {"target", model.targets()},
               {"metric", model.metric()},
               {"validation", nullptr},
               {"warnings", model.warnings()}};
  if (const auto positive = model.positive()) json["positive"] = model.classes()[*positive];
  if (const auto threshold = model.threshold()) json["threshold"] = *threshold;
  for (std::size_t k = 0; k < model.costs().size(); ++k)
    json["costs"][model.classes()[k]] = model.costs()[k];
  if (const auto& validation = model.validation()) {
    json["validation"] = metrics_of(validation->scores);
    json["validation_method"] = validation->method;
    json["validation_rows"] = validation->rows;
    json["folds"] = validation->by_fold;
    json["constant"] = metrics_of(validation->constant);
    if (const auto& forward = validation->forward)
      json["forward"] = {{"column", forward->column}, {"score", forward->score}};
    add_classes(validation->scores, json);
  }
  return json;
}

Json options_of(const Options& options) {
  Json json = Json::object();
  for (const OptionInfo& info : all_options()) {
    if (info.is_set(options))
      info.visit_value(options, [&](const auto& value) { json[std::string(info.name)] = value; });
  }
  return json;
}

Json setting_of(const SettingSummary& setting) {
  Json json = {{"name", setting.name}, {"members", setting.members}, {"share", setting.share}};
  for (const LayerSummary& layer : setting.layers) {
    json["layers"].push_back({{"kind", layer.kind},
                              {"inputs", layer.inputs},
                              {"outputs", layer.outputs},
                              {"parameters", layer.parameters}});
  }
  return json;
}

Json curve_of(const Curve& curve) {
  Json points = Json::array();
  for (const CurvePoint& point : curve.points) {
    points.push_back({{"epoch", point.epoch},
                      {"step", point.step},
                      {"training_loss", point.training_loss},
                      {"training_metric", point.training_metric},
                      {"validation_loss", point.validation_loss},
                      {"validation_metric", point.validation_metric}});
  }
  return {
      {"setting", curve.setting}, {"fold", curve.fold}, {"kept", curve.kept}, {"points", points}};
}

Json column_of(const InspectedColumn& column) {
  const ColumnStatistics& s = column.statistics;
  const bool dated = column.schema.type == ColumnType::date && s.distinct > 0;
  const auto value = [&](double x) { return dated ? Json(date_text(x)) : Json(x); };
  Json commonest = Json::array();
  for (const LevelCount& level : s.commonest) {
    commonest.push_back({{"value", level.label}, {"rows", level.rows}});
  }
  return {{"name", column.schema.name},
          {"type", name_of(column.schema.type)},
          {"role", name_of(column.schema.role)},
          {"missing", s.missing},
          {"distinct", s.distinct},
          {"mean", dated ? kNoValue : s.mean},
          {"std", dated ? kNoValue : s.deviation},
          {"min", value(s.min)},
          {"median", value(s.median)},
          {"max", value(s.max)},
          {"correlation", column.correlation},
          {"commonest", commonest}};
}

}  // namespace

std::string json_of(const Training& training) {
  const TrainedModel& model = training.model;
  Json json = overview_of(model);
  if (!model.validation()) add_classes(model.training, json);
  json["rows"] = model.rows;
  json["training"] = metrics_of(model.training);
  if (training.test) json["test"] = metrics_of(training.test->scores);
  for (const Trial& trial : training.trials) {
    json["trials"].push_back({{"options", options_of(trial.changes)},
                              {"score", trial.score},
                              {"seconds", trial.seconds},
                              {"dropped", trial.dropped.empty() ? Json() : Json(trial.dropped)}});
  }
  for (const WrittenFile& file : training.files) json["files"][file.contents] = file.path;
  json["seconds"] = {{"read", training.read_seconds},
                     {"train", training.train_seconds},
                     {"loop", model.loop_seconds},
                     {"total", training.total_seconds}};
  return printed(json);
}

std::string json_of(const Forecasting& forecasting) {
  const auto& [forecaster, forecast, warnings, files, seconds] = forecasting;
  const Backtest& backtest = forecaster.backtest();
  const auto horizon = static_cast<std::size_t>(forecaster.options().horizon.value());
  Json json = {{"step", forecaster.step()},
               {"seasons", forecaster.seasons()},
               {"horizon", horizon},
               {"series", forecast.rows / horizon},
               {"rows", forecast.rows},
               {"known", forecaster.known_columns()},
               {"backtest", metrics_of(backtest.scores)},
               {"seasonal_naive", metrics_of(backtest.seasonal_naive)},
               {"backtest_cuts", backtest.cuts},
               {"backtest_points", backtest.points},
               {"warnings", warnings},
               {"files", Json::object()},
               {"seconds", {{"total", seconds}}}};
  for (const WrittenFile& file : files) json["files"][file.contents] = file.path;
  if (json["files"].contains("forecast")) return printed(json);
  for (const Column& column : forecast.table.columns()) {
    Json& cells = json["forecast"][column.name()];
    for (std::size_t row = 0; row < forecast.rows; ++row) {
      const Cell cell = column.cells()[row];
      cells.push_back(cell.style == Style::kBinary ? Json(cell.value) : Json(column.text(row)));
    }
  }
  return printed(json);
}

std::string json_of(const Compressed& compressed) {
  Json json = {{"metric", compressed.model.metric()}};
  for (const auto& [name, value] : figures_of(compressed.model.compression)) {
    const bool is_count = name == "rows" || name.ends_with("bytes");
    json[name] = is_count ? Json(std::llround(value)) : Json(value);
  }
  json["files"] = {{compressed.file.contents, compressed.file.path}};
  json["seconds"] = {{"total", compressed.seconds}};
  return printed(json);
}

std::string json_of(const Written& written) {
  Json json = {{"files", {{written.file.contents, written.file.path}}}};
  if (written.rows) json["rows"] = *written.rows;
  return printed(json);
}

std::string json_of(const Explanation& explanation) {
  Json json = {{"metric", explanation.metric}};
  for (const auto& [column, mean, deviation] : explanation.importances) {
    json["columns"].push_back({{"name", column}, {"importance", mean}, {"std", deviation}});
  }
  return printed(json);
}

std::string json_of(const Evaluation& evaluation) {
  Json json = {{"rows", evaluation.rows}, {"metrics", metrics_of(evaluation.scores)}};
  add_classes(evaluation.scores, json);
  return printed(json);
}

std::string json_of(const Inspection& inspection) {
  Json columns = Json::array();
  for (const InspectedColumn& column : inspection.columns) columns.push_back(column_of(column));
  return printed({{"rows", inspection.rows},
                  {"task", inspection.task ? Json(name_of(*inspection.task)) : Json()},
                  {"columns", columns},
                  {"warnings", inspection.warnings}});
}

std::string json_of(const std::vector<NamedModel>& models) {
  Json list = Json::array();
  for (const auto& [path, model] : models) {
    Json& json = list.emplace_back(overview_of(model));
    json["path"] = path;
    json["options"] = options_of(model.options());
    for (const auto& setting : model.settings()) json["settings"].push_back(setting_of(setting));
    json["generated_features"] = model.generated_features();
    for (const Curve& curve : model.history()) json["history"].push_back(curve_of(curve));
  }
  return printed(list.size() == 1 ? list.front() : Json{{"models", list}});
}

}  // namespace tabmlp::cli
