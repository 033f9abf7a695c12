#include "distributed/cluster.h"

#include <numeric>

#include "distributed/messages.h"
#include "ensemble/parts.h"
#include "support/scratch.h"
#include "support/tables.h"

namespace tabmlp::cluster {
namespace {

TEST(Route, TakesEveryStepOnceAndSharesThemEvenlyAmongShards) {
  Random random(0);
  for (int trial = 0; trial < 200; ++trial) {
    Learner learner;
    learner.config.batch_size = 1;
    learner.cursor.epoch_rows = 1 + random.below(3000);
    learner.until = 2 * learner.steps_per_epoch();
    const std::size_t shards = 1 + random.below(9);
    const Route route{shards, random.below(9), 1 + random.below(shards)};
    std::vector<double> steps(shards);
    for (std::int64_t step = 0; step < learner.until;) {
      const Round round = route.round_at(learner, step);
      ASSERT_THAT(round.size(), testing::AllOf(testing::Ge(1), testing::Le(route.replicas)));
      for (const ShardTask& task : round) {
        ASSERT_EQ(std::exchange(step, task.until), task.from);
        ASSERT_LE(task.cursor.step, task.from);
        steps[task.shard] += static_cast<double>(task.until - task.from);
      }
    }
    const double even = static_cast<double>(learner.until) / static_cast<double>(shards);
    EXPECT_THAT(steps, testing::Each(testing::DoubleNear(even, 4)));
  }
}

// Runs every task here, through the bytes that a cluster would carry.
class OneWorker {
 public:
  std::vector<Shard> shards;

  Workers workers(std::size_t count, const std::function<void(const std::string&)>& broadcast) {
    const auto run = [this](const std::vector<TaskChain>& chains) {
      std::vector<std::string> ends;
      for (const TaskChain& chain : chains) {
        std::string& state = ends.emplace_back(chain.member_state);
        for (const Round& round : chain.rounds) {
          const ShardTask task = deserialize<ShardTask>(serialize(round.at(0)));
          state =
              serialize(run_task(deserialize<MemberState>(state), shards.at(round[0].shard), task));
        }
      }
      return ends;
    };
    const auto score = [this](const std::string& model) {
      std::vector<std::string> results;
      for (const Shard& shard : shards)
        results.push_back(serialize(score_shard(shard, Model::from_bytes(model))));
      return results;
    };
    return {1, count, broadcast, run, score, {}};
  }
};

TEST(Cluster, AWholeTableGivesTheLocalModel) {
  const Table table = sample_table(120);
  for (const std::string split : {"", "time = 'size'"}) {
    const Options options = recipe("epochs = 3; hidden = [8]; " + split);
    OneWorker host;
    const Workers workers = host.workers(
        0, [&](const std::string& bytes) { host.shards = {deserialize<Shard>(bytes)}; });
    EXPECT_TRUE(
        train_on(workers, deserialize<Table>(serialize(table)), options, {}, nullptr).to_bytes() ==
        train(table, options).to_bytes());
  }
}

Table rows_of(const Table& table, std::size_t first, std::size_t count) {
  std::vector<Column> columns;
  for (const Column& column : table.columns()) {
    std::vector<std::string> texts(count);
    for (std::size_t row = 0; row < count; ++row) texts[row] = column.text(first + row);
    columns.emplace_back(column.name(), texts);
  }
  return Table(columns);
}

// The sample is the first 100 rows of 300, and there are two shards.
TEST(Cluster, AHeldOutScoreIsThatOfAllHeldOutRowsAndNoneOfThemTrains) {
  const Table table = sample_table(300);
  std::vector<double> keys(300);
  std::iota(keys.begin(), keys.end(), 0);
  const Sampling sampling{std::span(keys).first(100), 300};
  OneWorker host;
  const Workers workers = host.workers(2, [&](const std::string& bytes) {
    for (const std::size_t first : {0, 150}) {
      const Shard shard = encode_shard(deserialize<ShardEncoder>(bytes), rows_of(table, first, 150),
                                       std::span(keys).subspan(first, 150), {});
      host.shards.push_back(deserialize<Shard>(serialize(shard)));
    }
  });
  const Model model = train_on(workers, rows_of(table, 0, 100),
                               recipe("preset = 'plain'; epochs = 2"), {}, nullptr, sampling);

  std::vector<double> held_out(300, 1);
  for (std::size_t shard = 0; shard < 2; ++shard) {
    for (const std::uint32_t row : host.shards[shard].splits[0].train)
      held_out[150 * shard + row] = 0;
  }
  const Predictions predictions = model.predict(table);
  double squares = 0;
  for (std::size_t row = 0; row < 300; ++row) {
    const double error = predictions.values[row] - std::stod(table.find("y")->text(row));
    squares += held_out[row] * error * error;
  }
  const double rows = std::accumulate(held_out.begin(), held_out.end(), 0.0);
  EXPECT_NEAR(rows, 60, 25);
  EXPECT_EQ(model.validation()->rows, rows);
  EXPECT_NEAR(model.validation()->scores["rmse"], std::sqrt(squares / rows), 1e-9);
}

}  // namespace
}  // namespace tabmlp::cluster
