#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tabmlp/train.h"

// Reports on models and tables. Each report is returned as one self-contained HTML page, which
// loads nothing from the network.
namespace tabmlp {

struct NamedModel {
  std::string name;
  Model model;
};

struct ReportOptions {
  std::optional<int> threads{};
  std::vector<std::string> warnings{};  // to show in addition to those stored in the model
  std::vector<NamedModel> others{};     // models to compare, with their curves in one chart
  std::optional<Evaluation> test{};     // a score on test rows, for training_report()
};

// Reports a model's results on labelled rows. These could be its training rows, so the headline is
// the model's validation score, unless the score on these rows is worse.
std::string report(const Model& model, const Table& labelled, const ReportOptions& options = {},
                   const Context& context = {});

// Reports a newly trained model's results on its validation rows. `table` and `valid` must be the
// tables that were given to train().
std::string training_report(const TrainedModel& model, const Table& table,
                            const ReportOptions& options = {}, const Context& context = {},
                            const Table* valid = nullptr);

// Describes a table without a model, as training with these options would read it.
std::string data_report(const Table& table, const Options& options = {},
                        const Context& context = {});

// Shows the scores, layers and learning curves that are stored in models, so it needs no data.
std::string models_report(const std::vector<NamedModel>& models);

// Returns the models' layers as a graph in Graphviz's DOT language.
std::string to_dot(const std::vector<NamedModel>& models);

}  // namespace tabmlp
