#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tabmlp/context.h"
#include "tabmlp/options.h"
#include "tabmlp/scores.h"
#include "tabmlp/table.h"

// A trained model, its predictions and the record of its training.
//
// A model is an ensemble: a weighted average of members, most of which are networks. A setting is
// one configuration of hyperparameters, and usually has one member for each cross-validation fold.
namespace tabmlp {

struct ModelParts;

struct PredictOptions {
  // Asks a regression for prediction intervals that cover this fraction of rows, such as 0.9.
  std::optional<double> interval{};
  std::optional<int> threads{};
  // Asks a regression for these quantiles of each row's targets, such as 0.1, 0.5 and 0.9.
  std::vector<double> quantiles{};
};

struct Predictions {
  std::size_t rows = 0;
  // Regression: [row][target], in the target's units. Classification: [row][class] probabilities.
  std::vector<double> values;
  std::vector<std::int32_t> labels;  // classification: each row's index into Model::classes()
  std::vector<double> low, high;     // [row][target], if an interval was asked for
  std::vector<double> quantiles;     // [row][target][quantile], if any were asked for
};

// The learning curve of one network.
struct Curve {
  std::string setting;
  int fold = 0;  // It counts from 1.
  int kept = 0;  // the index of the point at which the member's weights were taken
  std::vector<CurvePoint> points;
};

// The score on the latest rows of a small model that was trained on the earlier ones. It shows
// whether a random split flatters a model of data that changes over time.
struct ForwardScore {
  std::string column;  // the date column that orders the rows
  double score = 0;    // in terms of Model::metric()
};

// How the model is expected to do on new rows.
struct Validation {
  std::string method;  // such as "5 folds" or "20% held out"
  std::size_t rows = 0;
  Scores scores;
  Scores constant;              // a baseline: the best constant prediction for the training rows
  std::vector<double> by_fold;  // Model::metric() on each fold; empty for a single split
  // Set if later rows are clearly harder to predict than this split made them look.
  std::optional<ForwardScore> forward{};
};

struct LayerSummary {
  std::string kind;  // such as "linear + mish" or "category embeddings"
  int inputs = 0;
  int outputs = 0;
  std::size_t parameters = 0;
};

// Describes one setting and the layers that its members have.
struct SettingSummary {
  std::string name;
  int members = 0;
  double share = 0;  // the members' total weight in the ensemble, from 0 to 1
  std::vector<LayerSummary> layers;
};

// A trained model. It is immutable, cheap to copy and safe to use from many threads.
class Model {
 public:
  explicit Model(std::shared_ptr<const ModelParts> parts) : parts_(std::move(parts)) {}

  static Model load(const std::string& path);
  static Model from_bytes(std::string_view bytes);
  void save(const std::string& path) const;
  [[nodiscard]] std::string to_bytes() const;

  // Columns are matched by name, and those that the model does not use are ignored.
  [[nodiscard]] Predictions predict(const Table& table, const PredictOptions& options = {},
                                    const Context& context = {}) const;

  [[nodiscard]] bool is_classifier() const { return !classes().empty(); }
  [[nodiscard]] std::vector<std::string> targets() const;
  [[nodiscard]] const std::vector<std::string>& classes() const;  // It is empty for a regression.
  // How a classifier chooses labels. From threshold() on it predicts the positive() class, which is
  // an index into classes(). Else it takes the class of the greatest probability times its costs(),
  // if any.
  [[nodiscard]] std::optional<std::size_t> positive() const;
  [[nodiscard]] std::optional<double> threshold() const;
  [[nodiscard]] const std::vector<double>& costs() const;
  // Applies that rule to one row's probabilities, as a RowPredictor gives them.
  [[nodiscard]] std::size_t label_of(std::span<const double> probabilities) const;
  [[nodiscard]] const std::string& metric() const;
  [[nodiscard]] const Options& options() const;  // with the defaults filled in
  [[nodiscard]] const std::vector<Curve>& history() const;
  // It is empty if no rows were held out from training.
  [[nodiscard]] const std::optional<Validation>& validation() const;
  [[nodiscard]] std::vector<SettingSummary> settings() const;
  // The generated features that members read, such as "debt / income". Those of the most weight in
  // the ensemble come first.
  [[nodiscard]] std::vector<std::string> generated_features() const;
  // The warnings that training gave about the data and the score.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

  // The internals, for the library's own use.
  [[nodiscard]] const ModelParts& parts() const { return *parts_; }

 private:
  std::shared_ptr<const ModelParts> parts_;
};

}  // namespace tabmlp
