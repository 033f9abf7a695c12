// Quantiles and intervals against tables whose true distribution is known.

#include <gmock/gmock.h>

#include <algorithm>

#include "support/tables.h"

namespace tabmlp {
namespace {

using testing::Each;
using testing::Ge;
using testing::HasSubstr;
using testing::ThrowsMessage;

// Columns a and b are uniform from 0 to 1, and y is draw(a, b, random).
template <class Draw>
Table drawn_table(std::size_t rows, std::uint64_t seed, const Draw& draw) {
  Random random(seed);
  std::vector<double> a, b, y;
  for (std::size_t row = 0; row < rows; ++row) {
    a.push_back(random.uniform());
    b.push_back(random.uniform());
    y.push_back(draw(a.back(), b.back(), random));
  }
  return Table({{"a", a}, {"b", b}, {"y", y}});
}

// The fraction of rows within their interval, in each fifth of the range of a column.
std::vector<double> coverage_by(const std::string& column, const Table& table,
                                const Predictions& predictions) {
  std::vector<double> covered(5), counts(5);
  for (int row = 0; row < static_cast<int>(table.rows()); ++row) {
    const auto fifth = static_cast<std::size_t>(5 * number_at(table, column, row));
    const double y = number_at(table, "y", row);
    covered[fifth] += predictions.low[row] <= y && y <= predictions.high[row] ? 1 : 0;
    ++counts[fifth];
  }
  for (std::size_t fifth = 0; fifth < 5; ++fifth) covered[fifth] /= counts[fifth];
  return covered;
}

// The noise grows tenfold with a, which sets the mean, and fivefold with b, which does not.
TEST(Calibration, IntervalsCoverEachKindOfRow) {
  const auto draw = [](double a, double b, Random& random) {
    return 100 * a + std::pow(10, a) * std::pow(5, b) * 0.2 * random.normal();
  };
  const Table fresh = drawn_table(10000, 2, draw);
  for (const std::string options : {"preset = 'fast'", "hidden = [32]; holdout = 0"}) {
    const Predictions predictions =
        train(drawn_table(6000, 1, draw), recipe(options)).predict(fresh, {.interval = 0.9});
    for (const std::string column : {"a", "b"})
      EXPECT_THAT(coverage_by(column, fresh, predictions), Each(testing::DoubleNear(0.9, 0.04)))
          << options << column;
  }
}

// The mean spans a factor of 150, and the noise is in proportion to it.
TEST(Calibration, IntervalsOfASmallTableGrowWithThePrediction) {
  const auto draw = [](double a, double /*b*/, Random& random) {
    return std::exp(5 * a) * (1 + 0.2 * random.normal());
  };
  const Table fresh = drawn_table(5000, 2, draw);
  const Predictions predictions =
      train(drawn_table(200, 1, draw), recipe("preset = 'fast'; loss = 'gamma'"))
          .predict(fresh, {.interval = 0.9});
  EXPECT_THAT(coverage_by("a", fresh, predictions), Each(testing::DoubleNear(0.9, 0.07)));
}

// An amount is zero in 70% of rows, and otherwise exponential with the mean 100 + 400 a.
TEST(Calibration, QuantilesOfAnAmountThatIsMostlyZero) {
  const auto draw = [](double a, double /*b*/, Random& random) {
    return random.uniform() < 0.7 ? 0 : (100 + 400 * a) * random.exponential();
  };
  const Table fresh = drawn_table(500, 2, draw);
  for (const std::string loss : {"mse", "tweedie"}) {
    const Model model =
        train(drawn_table(20000, 1, draw), recipe("preset = 'fast'; loss = '" + loss + "'"));
    const auto quantiles = model.predict(fresh, {.quantiles = {0.05, 0.5, 0.95}}).quantiles;
    double error = 0;
    for (std::size_t row = 0; row < fresh.rows(); ++row) {
      EXPECT_EQ(quantiles[3 * row] + quantiles[3 * row + 1], 0);
      const double truth =
          (100 + 400 * number_at(fresh, "a", static_cast<int>(row))) * std::log(0.3 / 0.05);
      error += std::abs(quantiles[3 * row + 2] / truth - 1) / 500;
    }
    EXPECT_LT(error, 0.1) << loss;
  }
}

TEST(Intervals, QuantilesNeverCrossAndStayWithinWhatTheTargetCanBe) {
  const auto grade = [](double a, double b, Random& random) {
    return std::clamp(std::round(1 + 4 * a + 2 * b * random.normal()), 1.0, 5.0);
  };
  const Model model =
      train(drawn_table(1000, 1, grade), recipe("preset = 'fast'; task = 'regression'"));
  const std::vector<double> levels = {0.001, 0.1, 0.3, 0.5, 0.51, 0.9, 0.999};
  const Predictions predictions =
      model.predict(drawn_table(300, 2, grade), {.interval = 0.8, .quantiles = levels});
  EXPECT_THAT(predictions.quantiles, Each(testing::AllOf(Ge(0.9), testing::Le(5.1))));
  for (std::size_t row = 0; row < predictions.rows; ++row) {
    const auto own = std::span(predictions.quantiles).subspan(row * levels.size(), levels.size());
    EXPECT_TRUE(std::ranges::is_sorted(own));
    EXPECT_EQ(own[3], std::round(own[3]));
    EXPECT_EQ(predictions.low[row], std::min(own[1], predictions.values[row]));
    EXPECT_EQ(predictions.high[row], std::max(own[5], predictions.values[row]));
  }
}

TEST(Intervals, NoBoundIsNegativeIfNoTargetWas) {
  const auto draw = [](double a, double /*b*/, Random& random) { return a * random.exponential(); };
  const Table table = drawn_table(150, 1, draw);
  EXPECT_THAT(train(table, recipe("preset = 'fast'")).predict(table, {.interval = 0.99}).low,
              Each(Ge(0)));
}

TEST(Intervals, SurviveSavingAndAnyNumberOfThreads) {
  const auto draw = [](double a, double b, Random& random) { return a + b * b * random.normal(); };
  const Table table = drawn_table(1500, 1, draw);
  const Model one = train(table, recipe("hidden = [8]; epochs = 2; threads = 1"));
  EXPECT_EQ(one.to_bytes(),
            train(table, recipe("hidden = [8]; epochs = 2; threads = 3")).to_bytes());
  const PredictOptions options{.quantiles = {0.2, 0.9}};
  EXPECT_EQ(Model::from_bytes(one.to_bytes()).predict(table, options).quantiles,
            one.predict(table, options).quantiles);
}

// The expected bounds are what release 0.1 wrote for the first row.
TEST(Intervals, AVersion1ModelKeepsItsOwn) {
  const std::string folder = TABMLP_SOURCE_DIR "/tests/fixtures/";
  const Predictions predictions =
      Model::load(folder + "v1_tuned.tabmlp")
          .predict(read_table(folder + "model_rows.csv"), {.interval = 0.8});
  EXPECT_NEAR(predictions.low[0] / 639.00352, 1, 1e-5);
  EXPECT_NEAR(predictions.high[0] / 1480.8454, 1, 1e-5);
}

TEST(Intervals, BadLevelsAreRefused) {
  const Table table = sample_table(40);
  const Model model = train(table, recipe("preset = 'fast'; epochs = 1"));
  EXPECT_THAT(
      [&] {
        (void)model.predict(table, {.quantiles = {0.5, 90}});
      },
      ThrowsMessage<UsageError>(HasSubstr("between 0 and 1")));
  EXPECT_THAT(
      [&] {
        (void)model.predict(table, {.quantiles = {0.5, 0.5}});
      },
      ThrowsMessage<UsageError>(HasSubstr("twice")));
}

}  // namespace
}  // namespace tabmlp
