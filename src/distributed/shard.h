#pragma once

#include <span>

#include <vector>

#include "ensemble/fit_members.h"
#include "tabmlp/model.h"

namespace tabmlp::cluster {

// Encoded rows that a worker holds: a whole table, or a uniform sample of one.
struct Shard {
  // Under each preprocessor: those of any forward folds, and last the model's own.
  std::vector<Inputs> inputs;
  std::vector<Targets> targets;
  std::vector<Split> splits;       // as the problem's; here, valid rows are those left to score
  std::vector<Matrix<float>> own;  // each member's own columns, if any has some

  Labels labels;
  Rows held_out;  // that are left to score
};

// What a sample has settled for all the other rows of its table.
struct Coding {
  Options options;
  Schema schema;
  std::vector<Preprocessor> preprocessors;  // those of any forward folds, and last the model's own
  std::vector<std::string> group_columns;
  // Lots or times: split s validates those from starts[s] to starts[s + 1], and those from the last
  // value on are held out.
  std::vector<double> starts;
  std::vector<double> sampled;  // the sample's keys, sorted
};

Shard whole_shard(const Dataset& dataset, const MlpRuns& runs);

Coding coding_of(const Dataset& sample, std::span<const double> keys);
Shard encode_shard(const Coding& coding, const Table& rows, std::span<const double> keys,
                   const Context& context);

// Whether shards can add to the sample's validation of the model.
bool scores_shards(const Model& model);
// Scores the shard's rows that are not in the sample, each by members that never trained on it.
// Gives a tally for each fold, or one for the held-out rows.
std::vector<MetricAccumulator> score_shard(const Shard& shard, const Model& model);

void fields(Archive& archive, Shard& shard);
void fields(Archive& archive, Coding& coding);

}  // namespace tabmlp::cluster
