#include "distributed/backend.h"

#include <algorithm>
#include <cmath>

#include "distributed/messages.h"

namespace tabmlp::cluster {
namespace {

using Seconds = std::chrono::duration<double>;

// The workers are idle whenever control returns to the training loop, so a call of advance() should
// last about this long. Under a time limit it lasts at most a twentieth of that limit.
constexpr double kSecondsPerChain = 30;

class ClusterBackend final : public Backend {
 public:
  ClusterBackend(const Workers& workers, const Dataset& dataset, MlpRuns& runs, ThreadPool& pool)
      : workers_(workers),
        runs_(runs),
        learners_(learners_of(runs)),
        pool_(pool),
        chain_duration_(
            std::min(kSecondsPerChain, dataset.options.time_limit.value_or(HUGE_VAL) / 20)) {
    for (std::size_t member = 0; workers.shards > 0 && member < learners_.size(); ++member) {
      routes_.push_back(choose_route(learners_, member, workers.shards, workers.slots));
    }
  }

  void advance(Clock::time_point /*pause*/, const Context& /*context*/) override {
    const Clock::time_point start = Clock::now();
    std::vector<TaskChain> chains;
    for (std::size_t member = 0; member < learners_.size(); ++member) {
      const Learner& learner = runs_[member].learner;
      if (learner.state.step < learner.until) chains.push_back(next_chain(member));
    }
    for (const std::string& bytes : workers_.run_tasks(chains)) {
      auto member_state = deserialize<MemberState>(bytes);
      runs_[member_state.member].learner.state = std::move(member_state.learner.state);
    }
    // The speed of the cluster is unknown at first, so chains start short and double in length.
    if (Clock::now() - start < chain_duration_ / 2)
      chain_fraction_ = std::min(1.0, 2 * chain_fraction_);
  }

  void predict(std::span<const OutputRequest> requests) override {
    tabmlp::make_backend("cpu", learners_, pool_)->predict(requests);
  }

  // There is nothing to fetch, because advance() brings every member's state back to the client.
  void fetch(std::size_t /*learner*/, bool /*moments*/) override {}

 private:
  [[nodiscard]] TaskChain next_chain(std::size_t member) const {
    const Learner& learner = runs_[member].learner;
    MemberState member_state{{}, member, runs_[member].split};
    member_state.learner.network = learner.network;
    member_state.learner.config = learner.config;
    member_state.learner.seed = learner.seed;
    member_state.learner.state = learner.state;
    TaskChain chain{serialize(member_state), {}};

    std::int64_t step = learner.state.step;
    const std::int64_t steps =
        std::llround(std::ceil(chain_fraction_ * static_cast<double>(learner.state.total_steps)));
    const std::int64_t goal = std::min(learner.until, step + steps);
    for (; step < goal; step = chain.rounds.back().back().until) {
      chain.rounds.push_back(routes_.empty() ? Round{{0, step, goal, {}}}
                                             : routes_[member].round_at(learner, step));
    }
    return chain;
  }

  const Workers& workers_;
  MlpRuns& runs_;
  Learners learners_;
  ThreadPool& pool_;
  std::vector<Route> routes_;  // One for each member, or none if workers have the whole table.
  Seconds chain_duration_;
  double chain_fraction_ = 1.0 / 32;  // The fraction of a member's steps in one task chain.
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Workers& workers, const Dataset& dataset, MlpRuns& runs,
                                      ThreadPool& pool) {
  return std::make_unique<ClusterBackend>(workers, dataset, runs, pool);
}

}  // namespace tabmlp::cluster
