#include "distributed/shard_tasks.h"

#include <algorithm>

namespace tabmlp::cluster {
namespace {

// Replicas that train apart for more steps than this differ too much to be averaged.
constexpr std::int64_t kMostStepsApart = 256;
// Replicas divide a member's steps among them. Each must be left with this many to learn well.
constexpr std::int64_t kFewestStepsPerReplica = 4000;

}  // namespace

Round Route::round_at(const Learner& learner, std::int64_t step) const {
  const std::int64_t per_epoch = learner.steps_per_epoch();
  const std::int64_t epoch = step / per_epoch;
  const auto count = static_cast<std::int64_t>(shards);
  const auto start_of = [&](std::int64_t visit) {
    return epoch * per_epoch + per_epoch * visit / count;
  };
  // An epoch is divided into one visit for each shard. `visit` is the one that holds this step, and
  // `first` is the first of those that replicas make at the same time.
  const std::int64_t visit = ((step % per_epoch + 1) * count - 1) / per_epoch;
  const std::int64_t first = visit - visit % static_cast<std::int64_t>(replicas);
  const std::int64_t width =
      std::min<std::int64_t>(static_cast<std::int64_t>(replicas), count - first);

  std::int64_t steps = std::min(learner.until, start_of(first + width)) - step;
  if (width > 1) steps = std::min(steps, width * kMostStepsApart);
  const std::int64_t done = (step - start_of(first)) / width;  // Steps taken on each shard.
  Round round;
  for (std::int64_t replica = 0; replica < width; ++replica) {
    const std::int64_t from = step + steps * replica / width;
    const std::int64_t until = step + steps * (replica + 1) / width;
    const RowCursor cursor{learner.cursor.epoch_rows, start_of(first + replica), from - done};
    if (from < until)
      round.push_back({(first_shard + first + replica) % shards, from, until, cursor});
  }
  return round;
}

Route choose_route(const Learners& learners, std::size_t member, std::size_t shards,
                   std::size_t slots) {
  const auto affordable =
      static_cast<std::size_t>(learners[member]->state.total_steps / kFewestStepsPerReplica);
  return {.shards = shards,
          .first_shard = member * shards / learners.size(),
          .replicas =
              std::clamp<std::size_t>(std::min(slots / learners.size(), affordable), 1, shards)};
}

MemberState run_task(MemberState member_state, const Shard& shard, const ShardTask& task) {
  Learner& learner = member_state.learner;
  const std::size_t preprocessor = std::min(member_state.split, shard.inputs.size() - 1);
  learner.features.shared = &shard.inputs[preprocessor];
  if (!shard.target_encoded.empty())
    learner.features.target_encoded = shard.target_encoded[member_state.member];
  learner.targets = &shard.targets[preprocessor];
  learner.rows = shard.splits[member_state.split].train;
  learner.cursor = task.cursor;
  learner.until = task.until;
  learner.state.step = learner.rows.empty() ? task.until : task.from;
  if (!learner.rows.empty()) {
    ThreadPool pool(1);
    make_backend("cpu", {&learner}, pool)->advance(Clock::time_point::max(), {});
  }
  return member_state;
}

MemberState average(std::span<const MemberState> member_states) {
  MemberState mean = member_states.back();  // The last replica has the latest step.
  LearnerState& state = mean.learner.state;
  for (const MemberState& other : member_states.first(member_states.size() - 1)) {
    state.loss_sum += other.learner.state.loss_sum;
    state.loss_rows += other.learner.state.loss_rows;
  }
  const auto count = static_cast<std::int64_t>(member_states.size());
  state.loss_sum /= static_cast<double>(count);
  state.loss_rows /= count;
  for (const auto part :
       {&LearnerState::weights, &LearnerState::first_moments, &LearnerState::second_moments}) {
    Buffer& sums = state.*part;
    for (const MemberState& other : member_states.first(member_states.size() - 1)) {
      std::ranges::transform(sums, other.learner.state.*part, sums.begin(), std::plus());
    }
    for (float& sum : sums) sum /= static_cast<float>(count);
  }
  return mean;
}

void fields(Archive& archive, MemberState& member_state) {
  archive("network", member_state.learner.network);
  archive("config", member_state.learner.config);
  archive("seed", member_state.learner.seed);
  archive("state", member_state.learner.state);
  archive("member", member_state.member);
  archive("split", member_state.split);
}

void fields(Archive& archive, ShardTask& task) {
  archive("from", task.from);
  archive("until", task.until);
  archive("epoch_rows", task.cursor.epoch_rows);
  archive("shuffle", task.cursor.shuffle);
  archive("step", task.cursor.step);
}

}  // namespace tabmlp::cluster
