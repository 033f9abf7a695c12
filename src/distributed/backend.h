#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "distributed/shard_tasks.h"
#include "mlp/backend.h"

// Training on a cluster is one more back end. The training loop stays on the client, and each call
// of advance() becomes a chain of tasks for every member.
namespace tabmlp::cluster {

// The tasks that take one member through some of its steps. Each round starts from the last's
// result.
struct TaskChain {
  std::string member_state;  // The serialized MemberState from which the first round starts.
  std::vector<Round> rounds;
};

// What the core asks of a cluster. The caller implements it, as python/tabmlp/dask does, and sees
// to scheduling, transport and retries. Every string is a value that serialize() wrote.
struct Workers {
  std::size_t slots = 1;   // The number of tasks that can run at once.
  std::size_t shards = 0;  // It is 0 if the client holds the whole table.

  // Sends every worker what the coming tasks need: a Shard, a ShardEncoder or TrialTables.
  std::function<void(const std::string&)> broadcast;
  // Calls run_task() for each task and average() after each round. Returns each chain's
  // MemberState.
  std::function<std::vector<std::string>(const std::vector<TaskChain>&)> run_tasks;
  // Calls score_shard() on every shard with the model whose file is given, and returns the results.
  std::function<std::vector<std::string>(const std::string&)> score;
  // Calls run_trial_task() for each of the given Options, and returns the results.
  std::function<std::vector<std::string>(const std::vector<std::string>&)> run_trials;
};

// The back end trains on the workers, which must hold the rows already. It predicts the rows of
// `dataset` on the client.
std::unique_ptr<Backend> make_backend(const Workers& workers, const Dataset& dataset, MlpRuns& runs,
                                      ThreadPool& pool);

}  // namespace tabmlp::cluster
