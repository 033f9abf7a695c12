#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "distributed/shard.h"
#include "mlp/learner.h"

// The rows stay on the workers that hold them. A member's state is sent from one shard to the next,
// and takes some training steps on each.
namespace tabmlp::cluster {

// What is sent between tasks. The learner has no rows; each task gives it those of its shard.
struct MemberState {
  Learner learner;
  std::size_t member = 0;
  std::size_t split = 0;
};

// Takes a member's steps from `from` up to `until` on one shard.
struct ShardTask {
  std::size_t shard = 0;
  std::int64_t from = 0;
  std::int64_t until = 0;
  RowCursor cursor;
};

// A round's tasks start from the same state and run at once. Each trains a replica of the member,
// and the replicas are then averaged.
using Round = std::vector<ShardTask>;

// The order in which a member visits the shards, which are of equal size. It visits each once in an
// epoch, `replicas` of them at a time.
struct Route {
  std::size_t shards = 1;
  std::size_t first_shard = 0;
  std::size_t replicas = 1;

  // The round that begins at `step`, which must be 0 or the end of an earlier round.
  [[nodiscard]] Round round_at(const Learner& learner, std::int64_t step) const;
};

// Members start at different shards, so that every worker has work. A member gets replicas only if
// some `slots` would be idle otherwise, because averaged replicas learn less from the same rows.
Route choose_route(const Learners& learners, std::size_t member, std::size_t shards,
                   std::size_t slots);

MemberState run_task(MemberState member_state, const Shard& shard, const ShardTask& task);
MemberState average(std::span<const MemberState> member_states);

void fields(Archive& archive, MemberState& member_state);
void fields(Archive& archive, ShardTask& task);

}  // namespace tabmlp::cluster
