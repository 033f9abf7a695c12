#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "distributed/shard_tasks.h"
#include "mlp/backend.h"

namespace tabmlp::cluster {

struct TaskChain {
  std::string member_state;  // packed
  std::vector<Round> rounds;
};

// Other machines, as the core needs them. The caller does all scheduling, transport and retries.
struct Workers {
  std::size_t slots = 1;   // tasks that run at once
  std::size_t shards = 0;  // of a table that only they hold; 0 if the caller has it

  // Hands every worker what the coming tasks need: the packed Shard, Coding or table.
  std::function<void(const std::string&)> share;
  // Runs travel() for each leg and average() after each round. Returns the packed travellers.
  std::function<std::vector<std::string>(const std::vector<TaskChain>&)> run_tasks;
  // Runs score_shard() on every shard, for a model's bytes. Returns the packed results.
  std::function<std::vector<std::string>(const std::string&)> score;
  // Runs one trial for each of the packed options. Returns the packed results.
  std::function<std::vector<std::string>(const std::vector<std::string>&)> try_out;
};

// Trains on the workers, which hold the rows already, and predicts the problem's own rows here.
std::unique_ptr<Backend> make_backend(const Workers& workers, const Dataset& dataset, MlpRuns& runs,
                                      ThreadPool& pool);

}  // namespace tabmlp::cluster
