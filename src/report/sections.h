#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/inspect.h"
#include "base/thread_pool.h"
#include "metrics/labels.h"
#include "report/page.h"
#include "tabmlp/report.h"

namespace tabmlp::html {

// More would only blot a chart and swell the page.
inline constexpr std::size_t kMostPoints = 1500;
inline constexpr std::size_t kMostClasses = 30;

// A table, or an even sample of a large one.
struct Sample {
  Sample(const Table& whole, const Schema& full_schema);

  Table table;
  std::string name;                 // its file's, without the folders: pages get passed around
  Schema schema;                    // of the columns that the table has
  std::vector<std::uint32_t> rows;  // of the whole table
  std::size_t whole_rows;

  [[nodiscard]] std::string row_name(std::size_t row) const;  // by its id, if it has one
  [[nodiscard]] Values read(const ColumnSchema& column) const {
    return read_silently(table, schema, column);
  }
};

// Predictions beside the truth, for some of a sample's rows.
struct Results {
  std::vector<std::uint32_t> rows;
  Labels labels;
  std::vector<double> predicted;  // [row][width]
};

// The model's metric on other rows than those that lead the verdict.
struct OtherScore {
  std::string title;
  double score;
  std::string rows;
};

struct Verdict {
  std::string scored_on;
  Validation validation;
  double training = kNoValue;  // the model's metric on its own rows
  double linear = kNoValue;    // a linear model's
  std::string linear_method{};
  std::vector<OtherScore> others{};
};

void add_verdict(Page& page, const Model& model, const Verdict& verdict);
void add_warnings(Page& page, std::span<const std::string> warnings);

// `model` may be null. Returns the features, the most correlated with the target first.
std::vector<std::size_t> add_data(Page& page, const Sample& sample, const Inspection& inspection,
                                  const Model* model);
// The charts of add_data, for numeric features against the target.
std::vector<std::size_t> add_relations(Page& page, const Sample& sample);

void add_network(Page& page, const Model& model);
void add_training(Page& page, const Model& model);
void add_comparison(Page& page, std::span<const NamedModel> models);

void add_regression(Page& page, const Model& model, const Sample& sample, const Results& results);
void add_classification(Page& page, const Model& model, const Results& results);

// `ranked` is what add_data returned.
void add_inside(Page& page, const Model& model, const Sample& sample,
                std::vector<std::size_t> ranked, ThreadPool& pool, const Context& context);

// At most `most` of the positions below `count`, evenly spread and with both ends.
std::vector<std::size_t> evenly_spaced(std::size_t count, std::size_t most);

}  // namespace tabmlp::html
