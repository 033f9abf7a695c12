#include "tabmlp/compress.h"

#include <gmock/gmock.h>

#include "base/statistics.h"
#include "support/tables.h"
#include "tabmlp/export.h"

namespace tabmlp {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Table without_target(const Table& table) {
  std::vector<Column> columns = table.columns();
  columns.pop_back();
  return Table(columns);
}

TEST(Accuracy, ACompressedRegressionKeepsItsErrorAndItsIntervals) {
  const Model model = train(sample_table(1500), recipe("metric = 'rmsle'"));
  const CompressedModel compressed = compress(model, without_target(sample_table(1500)));
  const Model small = Model::from_bytes(compressed.to_bytes());
  const Table test = sample_table(3000, 0, 2);
  EXPECT_LT(evaluate(small, test).scores["rmsle"], 1.03 * evaluate(model, test).scores["rmsle"]);
  const Predictions bounds = small.predict(test, {.interval = 0.9});
  double covered = 0;
  for (int row = 0; row < 3000; ++row) {
    const double y = number_at(test, "y", row);
    covered += y >= bounds.low[row] && y <= bounds.high[row] ? 1.0 / 3000 : 0;
  }
  EXPECT_NEAR(covered, 0.9, 0.03);

  ASSERT_EQ(small.settings().size(), 1);
  EXPECT_EQ(small.settings()[0].members, 1);
  EXPECT_THAT(small.validation().value().method, HasSubstr("before compression"));
  EXPECT_FALSE(to_onnx(small, {.interval = 0.9}).empty());
  const Compression& figures = compressed.compression;
  EXPECT_EQ(figures.rows, 75);
  EXPECT_GT(figures.agreement, 0.99);
  EXPECT_TRUE(std::isnan(figures.score));
  EXPECT_LT(4 * figures.bytes, figures.ensemble_bytes);
}

TEST(Accuracy, ACompressedClassifierKeepsItsProbabilitiesAndItsRule) {
  const Table table = sample_table(1000, 3);
  const Model model = train(table, recipe("preset = 'fast'; costs = ['c=5']"));
  const CompressedModel small = compress(model, table, {.threads = 1});
  EXPECT_TRUE(small.to_bytes() == compress(model, table, {.threads = 2}).to_bytes());
  EXPECT_EQ(small.costs(), model.costs());
  const Table test = sample_table(2000, 3, 2);
  const Predictions ours = small.predict(test);
  const Predictions theirs = model.predict(test);
  double distance = 0;
  for (std::size_t i = 0; i < ours.values.size(); ++i)
    distance += std::abs(ours.values[i] - theirs.values[i]) / 6000;
  EXPECT_LT(distance, 0.01);
  EXPECT_NEAR(small.compression.mean_difference, distance, 0.005);
  EXPECT_NEAR(small.compression.score, small.compression.ensemble_score, 0.05);
}

// Under these losses a student that minimised the same loss would drift from its teacher.
TEST(Accuracy, ACompressedModelKeepsAQuantileOrARate) {
  const Table table =
      with_column(sample_table(600), column_of("years", 600, [](int row) { return 1 + row % 3; }));
  for (const char* loss :
       {"loss = 'pinball'; quantile = 0.9", "loss = 'gamma'; exposure = 'years'"}) {
    const Model model = train(table, recipe(std::string("preset = 'fast'; ") + loss));
    const std::vector<double> ours = compress(model, table).predict(table).values;
    EXPECT_NEAR(spread_of(ours).mean / spread_of(model.predict(table).values).mean, 1, 0.005)
        << loss;
  }
}

TEST(Compress, RefusesPlainModelsAndTooFewRows) {
  const Table table = sample_table(60);
  EXPECT_THAT([&] { compress(train(table, recipe("preset = 'plain'; epochs = 1")), table); },
              ThrowsMessage<UsageError>(HasSubstr("fast, default and best")));
  EXPECT_THAT([&] { compress(train(table, recipe("preset = 'fast'")), sample_table(5)); },
              ThrowsMessage<Error>(HasSubstr("has 5 rows")));
}

}  // namespace
}  // namespace tabmlp
