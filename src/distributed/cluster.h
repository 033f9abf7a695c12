#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "distributed/backend.h"
#include "ensemble/prepare.h"
#include "tabmlp/tune.h"

// Training and tuning with the work done by other processes.
namespace tabmlp::cluster {

// Does what train() does. With `sampling`, `table` is a sample of a larger table that the workers
// hold in shards.
TrainedModel train_on(const Workers& workers, const Table& table, const Options& options,
                      const Context& context, const Table* valid,
                      const std::optional<Sampling>& sampling = {});

// Refuses the options that cannot apply to a table in shards.
void check_shardable(const Options& options);

// Does what tune() does, with one task for each trial.
Tuning tune_on(const Workers& workers, const Table& table, const Options& options,
               const std::vector<std::string>& sweeps, const Context& context, const Table* valid);

// The tables that tune_on() sends to every worker.
struct TrialTables {
  Table table;
  std::optional<Table> valid;
};

// Runs one trial on a worker, and returns its result serialized.
std::string run_trial_task(const TrialTables& tables, std::string_view serialized_options);

void fields(Archive& archive, TrialTables& tables);

}  // namespace tabmlp::cluster
