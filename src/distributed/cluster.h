#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "distributed/backend.h"
#include "ensemble/prepare.h"
#include "tabmlp/tune.h"

namespace tabmlp::cluster {

// As train(). With `sampling`, the table is a sample of the one that the workers hold in shards.
TrainedModel train_on(const Workers& workers, const Table& table, const Options& options,
                      const Context& context, const Table* valid,
                      const std::optional<Sampling>& sampling = {});

// Refuses what cannot apply to a table in shards.
void check_shardable(const Options& options);

// As tune(), with a task for each trial.
Tuning tune_on(const Workers& workers, const Table& table, const Options& options,
               const std::vector<std::string>& sweeps, const Context& context, const Table* valid);

// What tune_on() shares, and a worker's side of one trial.
struct TrialTables {
  Table table;
  std::optional<Table> valid;
};
std::string try_out(const TrialTables& tables, std::string_view serialized_options);

void fields(Archive& archive, TrialTables& tables);

}  // namespace tabmlp::cluster
