#include "ensemble/plan.h"

#include <fmt/core.h>

#include "support/scratch.h"
#include "support/tables.h"

namespace tabmlp {
namespace {

TEST(Plan, TheMemoryCheckCountsTargetStatistics) {
  constexpr std::size_t kRows = 4000;
  Table table({noise_column("y", kRows, 1)});
  for (int column = 0; column < 12; ++column) {
    table = with_column(table, column_of(fmt::format("c{}", column), kRows, [&](int r) {
                          return fmt::format("l{}", r % (10 + column));
                        }));
  }
  Team team(1);
  const Problem problem = prepare_problem(table, nullptr, recipe("hidden = [2]"), team, {});
  const Plan plan = plan_tuned(problem, std::nullopt, team, {});
  double bytes = 0;
  for (const Learner& learner : plan.learners)
    bytes += static_cast<double>(std::span(learner.features.own.values).size_bytes());
  EXPECT_THAT(error_of([&] { plan.check_size(bytes); }), testing::HasSubstr("GB of memory"));
  EXPECT_EQ(error_of([&] { plan.check_size(2 * bytes); }), "no error");
}

}  // namespace
}  // namespace tabmlp
