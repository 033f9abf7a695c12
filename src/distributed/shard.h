#pragma once

#include <span>
#include <vector>

#include "ensemble/fit_members.h"
#include "tabmlp/model.h"

namespace tabmlp::cluster {

// A shard is the encoded rows that one worker holds: a whole table, or a random part of one.
struct Shard {
  // These two have an entry for each preprocessor, in the order of Dataset::encodings.
  std::vector<Inputs> inputs;
  std::vector<Targets> targets;
  // One for each fold. The validation rows leave out those of the sample, which are scored already.
  std::vector<Split> splits;
  std::vector<Matrix<float>> target_encoded;  // One for each member, or none.

  Labels labels;
  Rows held_out;  // These too leave out the rows of the sample.
};

// The client fits the schema, the preprocessors and the folds on a sample of the table. With this,
// a worker applies them to its own rows.
struct ShardEncoder {
  Options options;
  Schema schema;
  std::vector<Preprocessor> preprocessors;  // They are in the order of Dataset::encodings.
  std::vector<std::string> group_columns;
  // A row's position is its time under --time, and otherwise its split key. Fold f validates the
  // positions from starts[f] up to starts[f + 1], and those from the last value on are held out.
  std::vector<double> starts;
  std::vector<double> sampled;  // The keys of the sample's rows, in ascending order.
};

// The shard that every worker gets when the client holds the whole table.
Shard whole_shard(const Dataset& dataset, const MlpRuns& runs);

// In these two, `keys` has a random number for each row, which identifies it. See Sampling.
ShardEncoder make_shard_encoder(const Dataset& sample, std::span<const double> keys);
Shard encode_shard(const ShardEncoder& fitted, const Table& rows, std::span<const double> keys,
                   const Context& context);

// Whether the shards can add their rows to the validation score that the sample gave.
bool scores_shards(const Model& model);
// Scores the shard's rows that are not in the sample, each by members that never trained on it.
// Returns an accumulator for each fold, or one for the held-out rows.
std::vector<MetricAccumulator> score_shard(const Shard& shard, const Model& model);

void fields(Archive& archive, Shard& shard);
void fields(Archive& archive, ShardEncoder& fitted);

}  // namespace tabmlp::cluster
