#pragma once

#include <optional>
#include <string>
#include <vector>

#include "tabmlp/train.h"

// Searches for the options that give the best validation score.
namespace tabmlp {

// One training run of a search.
struct Trial {
  Options changes;          // the options that this trial set on top of the given ones
  double score = kNoValue;  // the validation metric
  double seconds = 0;
  // Why the trial was not trained in full, or empty if it was. A dropped trial's `score` comes from
  // a shortened run, or is NaN if it diverged or never ran.
  std::string dropped{};
  std::optional<Model> model{};  // It is kept only for the finished trials of a sweep.
};

struct Tuning {
  std::vector<Trial> trials;  // the best first
  TrainedModel best;
};

// Tries every combination of `sweeps`, each of which lists an option's values, as in
// "activation=relu/tanh". Without sweeps, it searches at random over those of the preset's main
// options that `options` leaves unset, for `time_limit` seconds or else a minute.
Tuning tune(const Table& table, const Options& options, const std::vector<std::string>& sweeps = {},
            const Context& context = {}, const Table* valid = nullptr);

}  // namespace tabmlp
