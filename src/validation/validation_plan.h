#pragma once

#include <string>
#include <vector>

#include "validation/splitter.h"

// Decides which rows train, which choose epochs and blend weights, and which only score the model.
namespace tabmlp {

// What a preset asks of validation.
struct ValidationConfig {
  // Members are cross-validated on their training rows even if the user asks for a hold-out or for
  // none, so that held-out rows choose nothing. Folds are then also the default.
  bool always_folds = false;
  bool selects = false;  // Validation rows choose an epoch, a learning rate or blend weights.
  int repeats = 1;       // How many different divisions into folds the configurations share out.
  int refits = 1;        // How many members of each configuration train on all rows, where any do.
};

enum class FoldRole {
  validation,  // Its validation rows score it, and make choices for other folds.
  inner,       // It only makes choices for the earliest fold in time, which has none before it.
  refit,       // It trains on all rows and has no validation rows, so other folds choose for it.
};

// One member of each configuration trains on each fold.
struct Fold : Split {
  FoldRole role = FoldRole::validation;
  bool in_model = true;  // Its members are kept. If there are refits, only theirs are.
  // It validates on later rows than it trains on, and must learn nothing of those, not even a
  // scale.
  bool forward = false;
  // The folds whose validation rows choose this one's epoch, learning rate and blend, so that its
  // own rows score it fairly. They are all the others or, forward in time, the earlier ones.
  std::vector<std::size_t> deciders{};
};

struct ValidationPlan {
  Splitter splitter{};
  // The columns whose equal values stay on one side of every split: `group`, or an id that repeats.
  std::vector<std::string> group_columns{};
  Rows training{};  // The rows that the encoder and the members may learn from.
  Rows held_out{};  // The rows that only score the finished model.
  std::vector<Fold> folds{};
  // Further divisions of the same rows, each into as many folds, one after another. Configurations
  // take turns among these and `folds`. A row is then predicted out of fold by members that have
  // between them seen nearly all other rows, as the model has, and not just the same four fifths.
  std::vector<Split> repeats{};
  std::string method{};  // Such as "5 folds", or empty if there is no validation to report.
  std::vector<std::string> warnings{};  // Reasons to doubt the score that these folds give.

  // The splits are `folds` followed by `repeats`.
  [[nodiscard]] std::size_t splits() const { return folds.size() + repeats.size(); }
  [[nodiscard]] const Split& split(std::size_t index) const {
    return index < folds.size() ? folds[index] : repeats[index - folds.size()];
  }
  // The index of the split on which a configuration trains its member for this fold.
  [[nodiscard]] std::size_t split_of(std::size_t configuration, std::size_t fold) const {
    return (configuration * folds.size() + fold) % splits();
  }

  // Places among `folds` of those that have validation rows.
  [[nodiscard]] std::vector<std::size_t> validated_folds() const;
};

// Fills in the preset's kind of validation, unless the user chose one or gave a validation table.
Options with_validation(Options options, const ValidationConfig& config, std::size_t rows,
                        bool has_valid_table, const Context& context);

// `options` come from with_validation(). `valid_rows` are those of a separate validation table,
// numbered after the table's own. `row_keys` are as for make_splitter().
ValidationPlan plan_validation(const Table& table, const Schema& schema, const Options& options,
                               const ValidationConfig& config, const TargetColumns& target_columns,
                               const Rows& valid_rows, std::span<const double> row_keys,
                               const Context& context);

}  // namespace tabmlp
