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
  ThreadPool pool(1);
  const Dataset dataset = prepare_dataset(table, nullptr, recipe("hidden = [2]"), pool, {});
  const Plan plan = plan_tuned(dataset, std::nullopt, pool, {});
  double bytes = 0;
  for (const Learner& learner : plan.learners)
    bytes += static_cast<double>(std::span(learner.features.target_encoded.values).size_bytes());
  EXPECT_THAT(error_of([&] { plan.check_size(bytes); }), testing::HasSubstr("GB of memory"));
  EXPECT_EQ(error_of([&] { plan.check_size(2 * bytes); }), "no error");
}

}  // namespace
}  // namespace tabmlp
