// What the tuned presets take from RealMLP: their schedules and their first weights.

#include <gmock/gmock.h>

#include <numbers>

#include "base/statistics.h"
#include "support/runs.h"
#include "support/tables.h"

namespace tabmlp {
namespace {

constexpr int kSteps = 1500;

StepSchedule step_of(Schedule schedule, double progress) {
  Learner learner;
  learner.rows.resize(64);
  learner.config = {.learning_rate = 2, .weight_decay = 0.1, .schedule = schedule, .dropout = 0.4};
  learner.state.total_steps = kSteps;
  return learner.schedule_at(std::llround(progress * (kSteps - 1)));
}

// RealMLP's coslog4 has four cycles, each twice as long as the one before.
TEST(TunedSchedules, CyclesEndAtOneThreeSevenAndFifteenFifteenths) {
  for (const double end : {0, 1, 3, 7, 15})
    EXPECT_NEAR(step_of(Schedule::cycles, end / 15).learning_rate, 0, 0.01);
  for (const double start : {1, 2, 4, 8}) {
    EXPECT_NEAR(step_of(Schedule::cycles, (start * std::numbers::sqrt2 - 1) / 15).learning_rate, 2,
                0.01);
  }
}

TEST(TunedSchedules, TheRampPeaksAtATenthAndRegularisationFadesOverTheSecondHalf) {
  for (const auto& [progress, expected] :
       {std::pair{0.05, 1.0}, {0.1, 2.0}, {0.55, 1.0}, {1.0, 0.0}})
    EXPECT_NEAR(step_of(Schedule::ramp, progress).learning_rate, expected, 0.02);
  for (const auto& [progress, left] : {std::pair{0.2, 1.0}, {0.5, 1.0}, {0.75, 0.5}, {1.0, 0.0}}) {
    EXPECT_NEAR(step_of(Schedule::ramp, progress).dropout, 0.4 * left, 0.002);
    EXPECT_NEAR(step_of(Schedule::cycles, progress).weight_decay, 0.1 * left, 0.001);
  }
}

TEST(TunedInitialisation, EveryUnitStartsWithASetDeviationAndItsBendAmongTheRows) {
  PlannedRuns planned(sample_table(500), recipe("preset = 'fast'"));
  const Learner& learner = planned.runs[0].learner;
  for (int layer = 0; layer < learner.network.layers(); ++layer) {
    // A network that is cut short after a layer gives that layer's values before the activation.
    Network shortened = learner.network;
    shortened.outputs = shortened.outputs_of(layer);
    shortened.hidden.resize(layer);
    const Matrix<float> outputs = TrainedMlp(shortened, learner.state.weights)
                                      .predict(learner.features, learner.rows, planned.pool);
    for (int unit = 0; unit < shortened.outputs; ++unit) {
      std::vector<double> values;
      for (std::size_t row = 0; row < learner.rows.size(); ++row)
        values.push_back(outputs[row][unit]);
      EXPECT_NEAR(spread_of(values).deviation, layer + 1 < learner.network.layers() ? 1 : 0.35,
                  1e-3);
      EXPECT_LT(std::ranges::min(values), 0);
      EXPECT_GT(std::ranges::max(values), 0);
    }
  }
}

}  // namespace
}  // namespace tabmlp
