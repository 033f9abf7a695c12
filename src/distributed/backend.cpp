#include "distributed/backend.h"

#include <algorithm>
#include <cmath>

#include "distributed/messages.h"
#include "mlp/cpu/backend.h"

namespace tabmlp::cluster {
namespace {

using Seconds = std::chrono::duration<double>;

// Workers idle whenever the loop looks at the clock, so it does so this rarely, or twenty times
// within a time limit.
constexpr double kSecondsBetweenLooks = 30;

class ClusterBackend final : public Backend {
 public:
  ClusterBackend(const Workers& workers, const Problem& problem, Plan& plan, Team& team)
      : workers_(workers),
        plan_(plan),
        team_(team),
        enough_(
            std::min(kSecondsBetweenLooks, problem.options.time_limit.value_or(HUGE_VAL) / 20)) {
    for (std::size_t member = 0; workers.shards > 0 && member < plan.learners.size(); ++member) {
      routes_.push_back(choose_route(plan.learners, member, workers.shards, workers.slots));
    }
  }

  void advance(Clock::time_point /*pause*/, const Context& /*context*/) override {
    const Clock::time_point start = Clock::now();
    std::vector<Journey> journeys;
    for (std::size_t member = 0; member < plan_.learners.size(); ++member) {
      const Learner& learner = plan_.learners[member];
      if (learner.state.step < learner.until) journeys.push_back(next_journey(member));
    }
    for (const std::string& bytes : workers_.travel(journeys)) {
      auto traveller = unpack<Traveller>(bytes);
      plan_.learners[traveller.member].state = std::move(traveller.learner.state);
    }
    if (Clock::now() - start < enough_ / 2) share_ = std::min(1.0, 2 * share_);
  }

  void predict(std::span<const OutputRequest> requests) override {
    cpu::make_backend(plan_.learners, team_)->predict(requests);
  }

  // Every journey ends here.
  void fetch(std::size_t /*learner*/, bool /*moments*/) override {}

 private:
  [[nodiscard]] Journey next_journey(std::size_t member) const {
    const Learner& learner = plan_.learners[member];
    Traveller traveller{{}, member, plan_.candidates[member].split};
    traveller.learner.network = learner.network;
    traveller.learner.regimen = learner.regimen;
    traveller.learner.seed = learner.seed;
    traveller.learner.state = learner.state;
    Journey journey{pack(traveller), {}};

    std::int64_t step = learner.state.step;
    const std::int64_t steps =
        std::llround(std::ceil(share_ * static_cast<double>(learner.state.total_steps)));
    const std::int64_t goal = std::min(learner.until, step + steps);
    for (; step < goal; step = journey.rounds.back().back().until) {
      journey.rounds.push_back(routes_.empty() ? Round{{0, step, goal, {}}}
                                               : routes_[member].round_at(learner, step));
    }
    return journey;
  }

  const Workers& workers_;
  Plan& plan_;
  Team& team_;
  std::vector<Route> routes_;  // none if each worker has the whole table
  Seconds enough_;
  double share_ = 1.0 / 32;  // of a member's schedule, in one journey
};

}  // namespace

std::unique_ptr<Backend> make_backend(const Workers& workers, const Problem& problem, Plan& plan,
                                      Team& team) {
  return std::make_unique<ClusterBackend>(workers, problem, plan, team);
}

}  // namespace tabmlp::cluster
