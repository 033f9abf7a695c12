#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tabmlp/context.h"
#include "tabmlp/options.h"
#include "tabmlp/scores.h"
#include "tabmlp/table.h"

namespace tabmlp {

struct ModelParts;

struct PredictOptions {
  std::optional<double> interval{};  // the share of rows that a regression interval should cover
  std::optional<int> threads{};
};

struct Predictions {
  std::size_t rows = 0;
  // Regression: [row][target], in the target's units. Classification: [row][class] probabilities.
  std::vector<double> values;
  std::vector<std::int32_t> labels;  // classification: each row's index into Model::classes()
  std::vector<double> low, high;     // [row][target], if an interval was asked for
};

// How one network's training went.
struct Curve {
  std::string setting;
  int fold = 0;
  int kept = 0;  // the point whose weights the member has
  std::vector<CurvePoint> points;
};

// What a quick model that learned from the earlier rows scored on the later ones.
struct ForwardScore {
  std::string column;  // of the dates that put the rows in order
  double score = 0;    // Model::metric()
};

// How the model is expected to do on new rows.
struct Validation {
  std::string method;  // such as "5 folds" or "20% held out"
  std::size_t rows = 0;
  Scores scores;
  Scores constant;              // of the constant prediction that does best on the training rows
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

// The members that share one setting, one for each fold.
struct SettingSummary {
  std::string name;
  int members = 0;
  double share = 0;  // of the blend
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

  // Columns are matched by name; others are ignored.
  [[nodiscard]] Predictions predict(const Table& table, const PredictOptions& options = {},
                                    const Context& context = {}) const;

  [[nodiscard]] bool is_classifier() const { return !classes().empty(); }
  [[nodiscard]] std::vector<std::string> targets() const;
  [[nodiscard]] const std::vector<std::string>& classes() const;
  [[nodiscard]] const std::string& metric() const;
  [[nodiscard]] const Options& options() const;  // the full recipe
  [[nodiscard]] const std::vector<Curve>& history() const;
  [[nodiscard]] const std::optional<Validation>& validation() const;
  [[nodiscard]] std::vector<SettingSummary> settings() const;
  // What training warned of in the data and the score.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

  // The internals, for the library's own use.
  [[nodiscard]] const ModelParts& parts() const { return *parts_; }

 private:
  std::shared_ptr<const ModelParts> parts_;
};

}  // namespace tabmlp
