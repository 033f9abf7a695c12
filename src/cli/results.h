#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "api/inspect.h"
#include "tabmlp/model.h"
#include "tabmlp/train.h"

// What each command found, and its two forms: for people (summaries.cpp), and JSON (json.cpp).
namespace tabmlp::cli {

struct WrittenFile {
  std::string contents;  // such as "model"
  std::string path;
};

struct Training {
  TrainedModel model;
  std::optional<Evaluation> test{};
  std::vector<WrittenFile> files{};
  double read_seconds = 0;
  double train_seconds = 0;
  double total_seconds = 0;
};

struct Predicted {
  std::size_t rows = 0;
  std::string path;
};

struct ShownModel {
  std::string path;
  Model model;
};

std::string summary_of(const Training& training);
std::string summary_of(const Evaluation& evaluation);
std::string summary_of(const Inspection& inspection);
std::string summary_of(const std::vector<ShownModel>& models);

std::string json_of(const Training& training);
std::string json_of(const Predicted& predicted);
std::string json_of(const Evaluation& evaluation);
std::string json_of(const Inspection& inspection);
std::string json_of(const std::vector<ShownModel>& models);

inline Task task_of(const Model& model) {
  return model.is_classifier() ? Task::classification : Task::regression;
}

}  // namespace tabmlp::cli
