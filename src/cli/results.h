#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analysis/inspect.h"
#include "cli/commands.h"
#include "tabmlp/compress.h"
#include "tabmlp/explain.h"
#include "tabmlp/forecast.h"
#include "tabmlp/report.h"
#include "tabmlp/tune.h"

// The result of each command, and its two printed forms: a summary for people (summaries.cpp) and
// JSON (json.cpp).
namespace tabmlp::cli {

struct WrittenFile {
  std::string contents;  // such as "model"
  std::string path;
};

struct Training {
  TrainedModel model;
  std::vector<Trial> trials{};  // of `tune`
  std::optional<Evaluation> test{};
  std::vector<WrittenFile> files{};
  double read_seconds = 0;
  double train_seconds = 0;
  double total_seconds = 0;
};

struct Forecasting {
  const Forecaster& forecaster;
  const Forecast& forecast;
  std::vector<std::string> warnings;
  std::vector<WrittenFile> files{};
  double seconds = 0;
};

struct Compressed {
  CompressedModel model;
  WrittenFile file;
  double seconds = 0;
};

struct Written {
  std::optional<std::size_t> rows;
  WrittenFile file;
};

struct Explanation {
  std::string metric;
  std::vector<Importance> importances;
};

std::string summary_of(const Training& training);
std::string summary_of(const Forecasting& forecasting);
std::string summary_of(const Compressed& compressed);
std::string summary_of(const Evaluation& evaluation);
std::string summary_of(const Explanation& explanation);
std::string summary_of(const Inspection& inspection);
std::string summary_of(const std::vector<NamedModel>& models);

std::string json_of(const Training& training);
std::string json_of(const Forecasting& forecasting);
std::string json_of(const Compressed& compressed);
std::string json_of(const Written& written);
std::string json_of(const Explanation& explanation);
std::string json_of(const Evaluation& evaluation);
std::string json_of(const Inspection& inspection);
std::string json_of(const std::vector<NamedModel>& models);

template <class Result>
std::string text_of(const Result& result, const Request& request) {
  return request.json ? json_of(result) : summary_of(result);
}

// What a trial changed, as "lr = 0.1, hidden = [5, 5]".
std::string changes_of(const Trial& trial);

inline Task task_of(const Model& model) {
  return model.is_classifier() ? Task::classification : Task::regression;
}

}  // namespace tabmlp::cli
