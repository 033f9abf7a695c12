#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/team.h"
#include "features/encoder.h"
#include "features/schema.h"
#include "features/target_code.h"
#include "metrics/scores.h"
#include "model/truth.h"
#include "net/examples.h"
#include "train/splits.h"

namespace tabmlp {

// Splits any subset of the table's rows under the user's rules. Each vector has one value for each
// row of the table, or is empty.
struct Splitter {
  std::vector<double> strata;
  std::vector<std::int32_t> groups;
  std::vector<double> times;
  std::vector<double> lots;
  std::uint64_t seed = 0;

  [[nodiscard]] std::vector<Split> folds(const Rows& rows, int count) const;
  [[nodiscard]] Split holdout(const Rows& rows, double share) const;
};

// Says that a table is a uniform sample of one that is too large to hold.
struct Sampling {
  std::span<const double> keys;  // a random number for each row, the same wherever the row goes
  std::size_t all_rows = 0;
};

// A table made ready for training. Rows of a separate validation table follow the table's own.
struct Problem {
  Options options;  // resolved, with the task, metric and validation that were chosen
  Metric metric = Metric::rmse;
  Schema schema;
  Encoder encoder;
  TargetCode target;

  Inputs inputs;
  Targets targets;
  Truth truth;

  std::size_t usable = 0;  // rows with a target and a weight above zero
  Rows training;           // that the encoder and the members learn from
  Rows held_out;           // that only score the model
  Splitter splitter;
  // A member of each setting trains on each. Those with no valid rows take their epoch,
  // temperature and share from the others, and if there are any, they alone make the model.
  std::vector<Split> splits;
  std::string method;  // of validation; empty if there is none to report

  // Set if the table is a sample: how many rows of the whole each of its own stands for.
  std::optional<double> stands_for;

  [[nodiscard]] bool refits() const { return splits.back().valid.empty(); }
};

Problem prepare_problem(const Table& table, const Table* valid, const Options& given, Team& team,
                        const Context& context, const std::optional<Sampling>& sampling = {});

}  // namespace tabmlp
