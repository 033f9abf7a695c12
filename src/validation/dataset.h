#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/thread_pool.h"
#include "encode/encoder.h"
#include "encode/inputs.h"
#include "metrics/labels.h"
#include "metrics/scores.h"
#include "objective/target_transform.h"
#include "schema/schema.h"
#include "tabmlp/model.h"
#include "validation/drift.h"
#include "validation/splits.h"

namespace tabmlp {

// Splits any subset of the table's rows under the user's rules. Each vector has one value for each
// row of the table, or is empty.
struct Splitter {
  std::vector<double> strata;
  std::vector<std::int32_t> groups;
  std::vector<double> times;
  std::vector<double> split_keys;
  std::uint64_t seed = 0;

  [[nodiscard]] std::vector<Split> folds(const Rows& rows, int count) const;
  [[nodiscard]] Split holdout(const Rows& rows, double share) const;
};

// Says that a table is a uniform sample of one that is too large to hold.
struct Sampling {
  std::span<const double> keys;  // a random number for each row, the same wherever the row goes
  std::size_t all_rows = 0;
};

// What turns typed columns into the numbers that networks learn from, fitted on some training rows.
struct Preprocessor {
  Encoder encoder;
  TargetTransform target;
  std::vector<double> loss_factors;  // see loss_targets.h
};

// A preprocessor, and every row as it encodes them.
struct Encoded : Preprocessor {
  Inputs inputs;
  Targets targets;
};

// A table made ready for training, encoded by a preprocessor of all its training rows. Rows of a
// separate validation table follow the table's own.
struct Dataset : Encoded {
  Options options;  // resolved, with the task, metric and validation that were chosen
  Metric metric = Metric::rmse;
  Schema schema;
  Labels labels;

  std::size_t usable = 0;  // rows with a target and a weight above zero
  Rows training;           // that the encoder and the members learn from
  Rows held_out;           // that only score the model
  // The columns whose equal values stay on one side of every split: `group`, or an id that repeats.
  std::vector<std::string> group_columns;
  Splitter splitter;

  // A member of each setting trains on each. Those with no valid rows take their epoch,
  // temperature and share from the others, and if there are any, they alone make the model.
  std::vector<Split> splits;
  // Folds forward in time must learn nothing of later rows, so each has a preprocessor of its own.
  std::vector<Encoded> forward_folds;
  // The earliest of those has no earlier one to decide for it. If this is set, a fold within its
  // training rows comes first among the splits, to do only that: it is never scored or shown.
  bool has_inner_fold = false;
  std::string method;  // of validation; empty if there is none to report

  // Set if the table is a sample: how many rows of the whole each of its own stands for.
  std::optional<double> sample_ratio;

  std::vector<ColumnProfile> profiles;  // for each feature column
  std::vector<std::string> warnings;    // about the data
  std::optional<ForwardScore> forward_score;

  [[nodiscard]] bool refits() const { return splits.back().valid.empty(); }
  [[nodiscard]] std::size_t first_scored_split() const { return has_inner_fold ? 1 : 0; }
  [[nodiscard]] const Encoded& encoded(std::size_t split) const {
    return split < forward_folds.size() ? forward_folds[split] : *this;
  }
  // The folds whose valid rows choose a split's epoch, rate and blend: all the others or, forward
  // in time, the earlier ones. A place past the last split gives every fold.
  [[nodiscard]] std::vector<std::size_t> deciding_folds(std::size_t split) const;
};

// Fits a preprocessor on `rows`, and encodes every row of the features and of the problem's truth.
Encoded encode(const Dataset& dataset, std::span<const Values> features, const Rows& rows,
               ThreadPool& pool, const Context& context);

Dataset prepare_dataset(const Table& table, const Table* valid, const Options& given,
                        ThreadPool& pool, const Context& context,
                        const std::optional<Sampling>& sampling = {});

}  // namespace tabmlp
