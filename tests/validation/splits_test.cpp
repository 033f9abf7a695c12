#include "validation/splits.h"

#include <algorithm>
#include <set>

#include "support/scratch.h"

namespace tabmlp {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

template <class T = double, class Value>
std::vector<T> column(int rows, const Value& value) {
  std::vector<T> values(rows);
  for (int row = 0; row < rows; ++row) values[row] = value(row);
  return values;
}

template <class T>
std::multiset<T> pick(const std::vector<T>& values, const Rows& rows) {
  std::multiset<T> picked;
  for (const std::uint32_t row : rows) picked.insert(values[row]);
  return picked;
}

void expect_apart(const std::vector<std::int32_t>& groups, const Split& split) {
  const auto trained = pick(groups, split.train);
  for (const std::uint32_t row : split.valid) EXPECT_FALSE(trained.contains(groups[row]));
}

TEST(Splits, FoldsValidateEachRowOnceAndSpreadEveryClass) {
  const auto classes = column(103, [](int row) { return row < 79 ? 0 : row < 81 ? 1 : 2; });
  for (std::uint64_t seed = 0; seed < 10; ++seed) {
    std::vector<int> validated(103);
    for (const Split& split : make_folds({.rows = 103, .strata = classes, .seed = seed}, 5)) {
      EXPECT_EQ(split.train.size() + split.valid.size(), 103);
      EXPECT_NEAR(split.valid.size(), 20.5, 0.5);
      EXPECT_LE(pick(classes, split.valid).count(1), 1);
      EXPECT_NEAR(pick(classes, split.valid).count(2), 4.5, 0.5);
      for (const std::uint32_t row : split.valid) ++validated[row];
    }
    EXPECT_THAT(validated, Each(1));
  }
}

TEST(Splits, ContinuousTargetsAreSpreadAndTheSeedMatters) {
  const auto targets = column(100, [](int row) { return row + 0.5; });
  const auto folds = make_folds({.rows = 100, .strata = targets}, 5);
  for (const Split& split : folds) {
    for (std::size_t i = 0; i < 20; ++i) EXPECT_EQ(split.valid.at(i) / 5, i);
  }
  EXPECT_EQ(folds[0].valid, make_folds({.rows = 100, .strata = targets}, 5)[0].valid);
  EXPECT_NE(folds[0].valid, make_folds({.rows = 100, .strata = targets, .seed = 1}, 5)[0].valid);
}

TEST(Splits, HoldoutIsStratifiedAndTrainsOnEveryClass) {
  const auto classes = column(100, [](int row) { return row < 69 ? 0 : row < 70 ? 1 : 2; });
  for (std::uint64_t seed = 0; seed < 20; ++seed) {
    const Split split = make_holdout({.rows = 100, .strata = classes, .seed = seed}, 0.3);
    EXPECT_NEAR(split.valid.size(), 29.5, 0.5);
    EXPECT_EQ(pick(classes, split.valid).count(2), 9);
    EXPECT_EQ(pick(classes, split.train).count(1), 1);
  }
}

TEST(Splits, GroupsStayWholeBalancedAndStratified) {
  const auto groups = column<std::int32_t>(200, [](int row) { return row % 40; });
  const auto classes = column(200, [](int row) { return row % 40 < 10; });
  const SplitRules rules{.rows = 200, .strata = classes, .groups = groups};
  std::vector<Split> splits = make_folds(rules, 5);
  splits.push_back(make_holdout(rules, 0.2));
  ASSERT_EQ(splits.size(), 6);
  for (const Split& split : splits) {
    expect_apart(groups, split);
    EXPECT_EQ(split.valid.size(), 40);
    EXPECT_EQ(pick(classes, split.valid).count(1), 10);
  }
}

TEST(Splits, TimeSplitsTrainOnThePast) {
  const auto months = column(60, [](int row) { return row % 6; });
  const auto folds = make_folds({.rows = 60, .times = months}, 5);
  ASSERT_EQ(folds.size(), 5);
  for (std::size_t i = 0; i < 5; ++i) {
    EXPECT_THAT(pick(months, folds[i].valid), Each(i + 1));
    EXPECT_THAT(pick(months, folds[i].train), Each(testing::Le(i)));
    EXPECT_EQ(folds[i].train.size(), 10 * (i + 1));
  }
  EXPECT_THAT(pick(months, make_holdout({.rows = 60, .times = months}, 0.01).valid), Each(5));
}

TEST(Splits, AValidatedGroupsPastIsNotTrainedOn) {
  const std::vector<double> times = {1, 2, 3, 4};
  const std::vector<std::int32_t> groups = {0, 1, 2, 1};
  const Split split = make_holdout({.rows = 4, .groups = groups, .times = times}, 0.25);
  EXPECT_THAT(split.train, ElementsAre(0, 2));
  EXPECT_THAT(split.valid, ElementsAre(3));
}

TEST(Splits, TooLittleGivesFewerFoldsOrAnError) {
  const std::vector<std::int32_t> two = {0, 0, 1};
  const std::vector<std::int32_t> one = {7, 7, 7};
  EXPECT_EQ(make_folds({.rows = 3}, 5).size(), 3);
  EXPECT_EQ(make_folds({.rows = 3, .groups = two}, 5).size(), 2);
  EXPECT_THAT(make_holdout({.rows = 3, .groups = two}, 0.01).valid, ElementsAre(2));
  EXPECT_THAT(error_of([] { return make_folds({.rows = 1}, 5); }), HasSubstr("--holdout 0"));
  EXPECT_THAT(error_of([&] { return make_folds({.rows = 3, .groups = one}, 5); }),
              HasSubstr("one group"));
  EXPECT_THAT(error_of([&] { return folds_from_codes(one); }), HasSubstr("same in all"));
}

TEST(Splits, AColumnGivesTheFolds) {
  const auto folds = folds_from_codes(std::vector<std::int32_t>{4, -1, 2, 4});
  ASSERT_EQ(folds.size(), 2);
  EXPECT_THAT(folds[0].valid, ElementsAre(2));
  EXPECT_THAT(folds[1].train, ElementsAre(1, 2));
}

}  // namespace
}  // namespace tabmlp
