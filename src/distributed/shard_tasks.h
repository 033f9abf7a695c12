#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "distributed/shard.h"
#include "mlp/learner.h"

// Members travel to the rows, which stay where they are.
namespace tabmlp::cluster {

// A member on its way. Its learner has no rows until it meets a shard.
struct Traveller {
  Learner learner;
  std::size_t member = 0;
  std::size_t split = 0;
};

// Some steps on one shard.
struct Leg {
  std::size_t shard = 0;
  std::int64_t from = 0;
  std::int64_t until = 0;
  Visit visit;
};

// Legs that start from the same state, and whose results are averaged.
using Round = std::vector<Leg>;

// How a member goes through shards of equal size: once an epoch, `abreast` at a time.
struct Route {
  std::size_t shards = 1;
  std::size_t first_shard = 0;
  std::size_t abreast = 1;

  // The round that begins at `step`, which is where another ended.
  [[nodiscard]] Round round_at(const Learner& learner, std::int64_t step) const;
};

// Members start at different shards, so that all workers have some. They go abreast only where
// there would be idle `slots` otherwise, since averaging learns less from the same rows.
Route choose_route(std::span<const Learner> learners, std::size_t member, std::size_t shards,
                   std::size_t slots);

Traveller travel(Traveller traveller, const Shard& shard, const Leg& leg);
Traveller average(std::span<const Traveller> travellers);

void fields(Archive& archive, Traveller& traveller);
void fields(Archive& archive, Leg& leg);

}  // namespace tabmlp::cluster
