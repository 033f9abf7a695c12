#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tabmlp/train.h"

namespace tabmlp {

struct Trial {
  Options changes;          // over the options that were given
  double score = kNoValue;  // the validation metric
  double seconds = 0;
  // Empty for a trial that ran to its end; else why it did not, and `score` is of a short run.
  std::string dropped{};
  std::optional<Model> model{};  // kept for every trial of a sweep
};

struct Tuning {
  std::vector<Trial> trials;  // the best first
  TrainedModel best;
};

// Tries every combination of `sweeps`, such as "activation=relu/tanh". With none, searches the
// preset's main options at random, less those that are given, for `time_limit` seconds or a minute.
Tuning tune(const Table& table, const Options& options, const std::vector<std::string>& sweeps = {},
            const Context& context = {}, const Table* valid = nullptr);

}  // namespace tabmlp
