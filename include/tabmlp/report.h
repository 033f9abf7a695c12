#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tabmlp/train.h"

// Each of these gives one HTML page that loads nothing from a network.
namespace tabmlp {

struct NamedModel {
  std::string name;
  Model model;
};

struct ReportOptions {
  std::optional<int> threads{};
  std::vector<std::string> warnings{};  // from the run, to show beside the model's own
  std::vector<NamedModel> others{};     // models whose curves go on shared axes
  std::optional<Evaluation> test{};     // a score on test rows, for training_report()
};

// A model's results on labelled rows. These may be its training rows, so its validation score leads
// unless they score worse.
std::string report(const Model& model, const Table& labelled, const ReportOptions& options = {},
                   const Context& context = {});

// Its results on the rows that validated it, given the tables that train() was.
std::string training_report(const TrainedModel& model, const Table& table,
                            const ReportOptions& options = {}, const Context& context = {},
                            const Table* valid = nullptr);

// A table alone, as training with these options would read it.
std::string data_report(const Table& table, const Options& options = {},
                        const Context& context = {});

// Saved models' scores, networks and curves.
std::string models_report(const std::vector<NamedModel>& models);

// The networks of models as a Graphviz graph.
std::string to_dot(const std::vector<NamedModel>& models);

}  // namespace tabmlp
