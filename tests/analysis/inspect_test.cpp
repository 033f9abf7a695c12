#include "analysis/inspect.h"

#include <cmath>

#include "support/scratch.h"

namespace tabmlp {
namespace {

using testing::HasSubstr;

TEST(Statistics, OfNumbersLeaveOutMissingValuesAndSurviveALargeOffset) {
  const Values values{{1e9 + 4, NAN, 1e9 + 1, 1e9 + 1, 1e9 + 2}, {}, {}, {}};
  const ColumnStatistics s = statistics_of(values);
  EXPECT_EQ(s.missing, 1);
  EXPECT_EQ(s.distinct, 3);
  EXPECT_DOUBLE_EQ(s.mean, 1e9 + 2);
  EXPECT_NEAR(s.deviation, std::sqrt(2), 1e-6);
  EXPECT_EQ((std::vector{s.min, s.median, s.max}), (std::vector{1e9 + 1, 1e9 + 1.5, 1e9 + 4}));
}

TEST(Statistics, OfLevelsListTheCommonestAsTyped) {
  const ColumnStatistics s = statistics_of({{}, {1, -1, 1, 0}, {"a", "b"}, {"A", "B"}});
  EXPECT_EQ(s.missing, 1);
  ASSERT_EQ(s.commonest.size(), 2);
  EXPECT_EQ(s.commonest[0].label, "B");
  EXPECT_EQ(s.commonest[0].rows, 2);
}

TEST(Statistics, CorrelationUsesCompletePairs) {
  EXPECT_NEAR(correlation(std::vector<double>{1, 2, 3, NAN}, std::vector<double>{3, 1, 2, 9}), -0.5,
              1e-12);
}

TEST(Inspect, WarnsOfLeaksSentinelsAndMostlyEmptyColumns) {
  std::vector<double> y, tax, age, rare;
  for (int row = 0; row < 40; ++row) {
    y.push_back(row * 17 % 41 + 0.5);
    tax.push_back(y.back() / 5);
    age.push_back(row == 3 ? -9999 : 20 + row % 9);
    rare.push_back(row < 6 ? row % 3 : NAN);
  }
  const Table table({Column("y", y), Column("tax", tax), Column("age", age), Column("rare", rare)});
  const Inspection inspection = inspect(table, {.target = "y"});
  EXPECT_EQ(inspection.task, Task::regression);
  EXPECT_THAT(inspection.warnings,
              testing::ElementsAre(HasSubstr("'tax' alone almost gives the target"),
                                   HasSubstr("'age' holds -9999, far"),
                                   HasSubstr("'rare' is missing in 34")));
}

}  // namespace
}  // namespace tabmlp
