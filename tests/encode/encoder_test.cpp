#include "encode/encoder.h"

#include <numeric>

#include "encode/target_encoder.h"
#include "support/scratch.h"
#include "support/tables.h"

namespace tabmlp {
namespace {

using testing::FloatNear;
using testing::Pointwise;

// Expected values are those of scikit-learn's SimpleImputer and scalers.
NumericEncoder::Encoded encode(const NumericEncoder& encoder, double value) {
  NumericEncoder::Encoded encoded;
  encoder.encode({&value, 1}, &encoded);
  return encoded;
}

TEST(NumericEncoder, TextbookFillsAndScalesMatchScikitLearn) {
  const std::vector<std::pair<std::string, std::vector<float>>> cases = {
      {"fill = 'mean'; scaling = 'standard'", {-1.088214F, 0, 5.803810F}},
      {"fill = 'median'; scaling = 'minmax'", {0, 0.25F, 2.375F}},
      {"fill = 'constant'; fill_value = -1; scaling = 'robust'", {-0.333333F, -1, 6}},
      {"fill = 'median'; scaling = 'none'", {1, 3, 20}}};
  for (const auto& [options, expected] : cases) {
    NumericEncoder code;
    fit_plain(code, {1, 2, kNoValue, 4, 9}, recipe(options));
    const std::vector<float> xs = {encode(code, 1).x, encode(code, code.fill).x,
                                   encode(code, 20).x};
    EXPECT_THAT(xs, Pointwise(FloatNear(1e-5), expected)) << options;
  }
}

TEST(NumericEncoder, TunedInputsAreBoundedMonotoneAndSpreadOverTheKnots) {
  Random random(2);
  std::vector<double> values(5000);
  for (double& value : values) value = random.below(10) < 7 ? 0 : std::exp(4 * random.normal());
  NumericEncoder code;
  fit_tuned(code, values);
  EXPECT_THAT(code.knots(), testing::AllOf(testing::Ge(32), testing::Le(64)));
  EXPECT_EQ(encode(code, 0).x, 0);
  values.insert(values.end(), {-1e300, 1e300});
  std::ranges::sort(values);
  NumericEncoder::Encoded last{-5, 0};
  for (const double value : values) {
    const NumericEncoder::Encoded now = encode(code, value);
    ASSERT_TRUE(now.x >= last.x && now.x < 5 && now.position >= last.position &&
                now.position <= last.position + 1);
    last = now;
  }
  EXPECT_EQ(last.position, code.knots() - 1);
}

TEST(Encoder, LearnsNothingFromRowsOutsideTraining) {
  const Table table({{"x", std::vector<double>{1.5, 3.5, 1.5, 3.5, 1000}},
                     {"c", std::vector<std::string>{"a", "b", "a", "b", "held out"}},
                     {"y", std::vector<double>{0.5, 1, 2, 3, 4}}});
  const Options options = recipe("preset = 'plain'; fill = 'mean'; scaling = 'standard'");
  const Schema schema = infer_schema(table, options, {});
  const auto columns = read_values(table, schema, schema.with_role(Role::feature), 1, Context{});
  ThreadPool pool(1);
  Inputs inputs;
  fit_encoder(schema, columns, std::vector<std::uint32_t>{0, 1, 2, 3}, {}, options, pool, {})
      .append(columns, inputs, pool);
  EXPECT_THAT(inputs.dense.values, testing::ElementsAre(-1, 1, -1, 1, 997.5));
  EXPECT_EQ(inputs.sparse[1][0].index, 1);
  EXPECT_TRUE(inputs.sparse[4].empty());
}

TEST(TargetEncoder, KeepsOnlyLevelsThatRecur) {
  constexpr std::size_t kRows = 20'000;
  Inputs inputs{kRows, {}, {}, {kRows, 1}, {}};
  Targets targets{{kRows, 1}, {}};
  std::vector<std::uint32_t> rows(kRows);
  std::iota(rows.begin(), rows.end(), 0);
  for (const std::uint32_t row : rows) {
    *inputs.levels[row] = static_cast<int>(row < 100 ? row % 2 + 1 : row);
    *targets.values[row] = static_cast<float>(row % 2);
  }
  Matrix<float> own;
  TargetEncoder statistics = make_target_encoder(std::array{0}, 1);
  fit_target_encoder(statistics, {inputs, targets, 2, rows, {}, rows, {{rows, rows}}}, own);
  EXPECT_EQ(statistics.tables[0].keys.size(), 2);
  Matrix<float> applied(kRows, 2);
  statistics.apply(inputs, rows, applied);
  EXPECT_EQ(applied.values, own.values);
  EXPECT_LT(own[0][1], own[500][1]);
  EXPECT_EQ(own[500][1], own[501][1]);
}

TEST(TargetEncoder, ARowsOwnTargetDoesNotReachItsInputs) {
  constexpr std::size_t kRows = 40;
  Inputs inputs{kRows, {}, {}, {kRows, 2}, {}};
  Targets targets{{kRows, 1}, {}};
  std::vector<std::uint32_t> rows(kRows);
  std::iota(rows.begin(), rows.end(), 0);
  for (const std::uint32_t row : rows) {
    inputs.levels[row][0] = static_cast<int>(row) + 1;      // a level of its own
    inputs.levels[row][1] = static_cast<int>(row) % 2 + 1;  // its class
    *targets.values[row] = static_cast<float>(row % 2);
  }
  const Rows early(rows.begin(), rows.end() - 20);
  const Rows late(rows.end() - 20, rows.end());
  Matrix<float> own;
  TargetEncoder statistics = make_target_encoder(std::array{0, 1}, 1);
  fit_target_encoder(statistics,
                     {inputs, targets, 2, rows, {}, rows, {{early, late}, {late, early}}}, own);
  ASSERT_EQ(statistics.width(), 6);  // a count and a share, for each column and for their pair
  for (const std::uint32_t row : rows) {
    EXPECT_EQ(own[row][1], 0);
    EXPECT_EQ(own[row][5], 0);
    EXPECT_NEAR(own[row][3], (row % 2 == 1 ? 1 : -1) * smooth_clip(1 / 1.35), 1e-6);
  }
}

}  // namespace
}  // namespace tabmlp
