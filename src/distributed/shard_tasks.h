#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "distributed/shard.h"
#include "mlp/learner.h"

// Members travel to the rows, which stay where they are.
namespace tabmlp::cluster {

// A member on its way. Its learner has no rows until it meets a shard.
struct MemberState {
  Learner learner;
  std::size_t member = 0;
  std::size_t split = 0;
};

// Some steps on one shard.
struct ShardTask {
  std::size_t shard = 0;
  std::int64_t from = 0;
  std::int64_t until = 0;
  RowCursor cursor;
};

// Legs that start from the same state, and whose results are averaged.
using Round = std::vector<ShardTask>;

// How a member goes through shards of equal size: once an epoch, `replicas` at a time.
struct Route {
  std::size_t shards = 1;
  std::size_t first_shard = 0;
  std::size_t replicas = 1;

  // The round that begins at `step`, which is where another ended.
  [[nodiscard]] Round round_at(const Learner& learner, std::int64_t step) const;
};

// Members start at different shards, so that all workers have some. They go abreast only where
// there would be idle `slots` otherwise, since averaging learns less from the same rows.
Route choose_route(const Learners& learners, std::size_t member, std::size_t shards,
                   std::size_t slots);

MemberState run_task(MemberState member_state, const Shard& shard, const ShardTask& task);
MemberState average(std::span<const MemberState> member_states);

void fields(Archive& archive, MemberState& member_state);
void fields(Archive& archive, ShardTask& task);

}  // namespace tabmlp::cluster
