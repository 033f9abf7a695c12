#include <gmock/gmock.h>

#include <cstring>

#include "forecast/backtest.h"
#include "support/histories.h"

namespace tabmlp {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

// The mean absolute distance of a forecast from truth(s, t).
template <class Truth>
double error_from(const Forecast& forecast, const Truth& truth) {
  double sum = 0;
  for (int row = 0; std::cmp_less(row, forecast.rows); ++row)
    sum +=
        std::abs(forecast.values[row] - truth(static_cast<int>(number_at(forecast.table, "s", row)),
                                              static_cast<int>(forecast.times[row])));
  return sum / static_cast<double>(forecast.rows);
}

template <class Truth>
Table noisy(int series, int length, double noise, const Truth& truth) {
  Random random(1);
  return history_of(series, length,
                    [&](int s, int t) { return truth(s, t) + noise * random.normal(); });
}

double weekly(int s, int t) { return 100 + 20 * s + 10 * wave(t, 7); }

TEST(Backtests, ValuesAfterACutChangeNothingBeforeIt) {
  constexpr int kLength = 120;
  const auto run = [](int changed_from) {
    Random random(2);
    // The change brings a new season, negative values and a new level of the known column.
    const auto offer = [&](int row) {
      return row % kLength >= changed_from + 6 ? "new" : row % 5 == 0 ? "yes" : "no";
    };
    const Table history = with_column(
        history_of(3, kLength,
                   [&](int s, int t) {
                     const double usual = weekly(s, t) + random.normal() + (t % 5 == 0 ? 30 : 0);
                     return t < changed_from ? usual : 900 * wave(t, 4);
                   }),
        column_of("offer", 3UL * kLength, offer));
    return train_forecaster(history, forecasting(6), {}, &history).backtest_points->points;
  };
  const std::vector<BacktestPoint> before = run(kLength);
  for (const int cut : {78, 96, 114}) {
    const std::vector<BacktestPoint> after = run(cut);
    ASSERT_EQ(after.size(), before.size());
    ASSERT_EQ(std::ranges::count(before, cut, &BacktestPoint::cut), 18);
    for (std::size_t i = 0; i < before.size(); ++i) {
      const auto made = [](const BacktestPoint& p) {
        return std::tuple(p.forecast, p.seasonal_naive, p.parts.scale, p.parts.correction);
      };
      EXPECT_EQ(made(after[i]) == made(before[i]), before[i].cut <= cut)
          << cut << " " << before[i].cut;
    }
  }
}

TEST(Backtests, TheBaselineRepeatsTheSeasonBefore) {
  const Table history = noisy(1, 100, 1, weekly);
  const TrainedForecaster forecaster = train_forecaster(history, forecasting(5));
  ASSERT_THAT(forecaster.seasons(), ElementsAre(7));
  double sum = 0;
  for (int t = 60; t < 100; ++t)
    sum += std::abs(number_at(history, "y", t) - number_at(history, "y", t - 7));
  EXPECT_EQ(forecaster.backtest().cuts, 8);
  EXPECT_NEAR(forecaster.backtest().seasonal_naive["mae"], sum / 40, 1e-9);
  EXPECT_LT(forecaster.backtest().scores["mae"], sum / 40);
}

TEST(Forecaster, FollowsExactLaws) {
  const auto expect_within = [](double share, const auto& truth) {
    EXPECT_LT(error_from(forecast_of(history_of(1, 60, truth), 18), truth),
              share * std::abs(truth(0, 70)));
  };
  expect_within(1e-6, [](int /*s*/, int t) { return 5.0 - 2 * t; });
  expect_within(1e-6, [](int /*s*/, int t) { return 1e-20 * (1 + t % 5); });
  expect_within(0.01, [](int /*s*/, int t) { return 100 + 3 * t + 20 * wave(t, 12); });
  expect_within(0.02,
                [](int /*s*/, int t) { return 1e30 * std::pow(1.03, t) * (1 + 0.2 * wave(t, 6)); });
}

TEST(Forecaster, OneOutlierMovesNoForecast) {
  for (const auto& [at, value] : {std::pair{99, 0.0}, {99, 1e4}, {93, 1e6}, {50, 1e3}}) {
    const Table clean = noisy(1, 100, 1, weekly);
    const Table history =
        with_column(clean, column_of("y", 100, [&, at = at, value = value](int t) {
                      return t == at ? value : number_at(clean, "y", t);
                    }));
    Warnings warnings;
    EXPECT_LT(error_from(forecast_of(history, 14, {}, warnings.context), weekly), 2) << at;
    EXPECT_EQ(warnings.texts.size(), at == 99 ? 1 : 0);
  }
}

TEST(Forecaster, FollowsANewLevel) {
  const auto truth = [](int /*s*/, int t) { return t < 90 ? 100.0 : 200.0; };
  EXPECT_LT(error_from(forecast_of(noisy(1, 100, 2, truth), 10), truth), 15);
}

TEST(Forecaster, LearnsWhatIsKnownInAdvance) {
  const auto offer = [](int t) { return scramble(t) % 5 == 0 ? 1 : 0; };
  const Table future(
      {column_of("t", 170, [](int t) { return t; }), column_of("offer", 170, offer)});
  const auto expect_learned = [&](const auto& truth) {
    const Table history = with_column(noisy(1, 150, 1, truth), column_of("offer", 150, offer));
    EXPECT_LT(error_from(forecast_of(history, 20, {}, {}, &future), truth), 2);
    Notices notices;
    EXPECT_GT(error_from(forecast_of(history, 20, {}, notices.context), truth), 10);
    EXPECT_THAT(notices.text, HasSubstr("'offer': left out"));
  };
  expect_learned([&](int s, int t) { return weekly(s, t) + 400 * offer(t); });
  expect_learned([&](int s, int t) { return weekly(s, t) * (1 + offer(t)); });
}

TEST(Forecaster, IsTheSameOnAnyThreadsAndAfterSaving) {
  const Table history = noisy(4, 60, 1, weekly);
  const Forecaster one = train_forecaster(history, merge(forecasting(3), {.threads = 1}));
  const std::string bytes =
      train_forecaster(history, merge(forecasting(3), {.threads = 9})).to_bytes();
  EXPECT_TRUE(bytes == one.to_bytes());
  const Table newer = noisy(6, 80, 1, weekly);
  const Forecast forecast = Forecaster::from_bytes(bytes).predict(newer, {.interval = 0.8});
  EXPECT_EQ(forecast.high, one.predict(newer, {.interval = 0.8}).high);
  EXPECT_EQ(forecast.times.front(), 80);
  EXPECT_LT(error_from(forecast, weekly), 1);
  EXPECT_EQ(one.with_horizon(1).predict(newer).values[1], forecast.values[3]);
  EXPECT_THROW((void)one.with_horizon(4), UsageError);
  EXPECT_THAT([&] { return Model::from_bytes(bytes); },
              testing::ThrowsMessage<Error>(HasSubstr("it is a tabmlp forecaster")));
}

TEST(Forecaster, SavesNoHistory) {
  const Table history =
      with_column(noisy(2, 100, 1, weekly),
                  column_of("s", 200, [](int row) { return row < 100 ? "alice" : "bob"; }));
  const std::string bytes = train_forecaster(history, forecasting(3)).to_bytes();
  EXPECT_EQ(bytes.find("alice"), std::string::npos);
  for (int row = 0; row < 200; ++row) {
    const double value = number_at(history, "y", row);
    std::string raw(sizeof value, ' ');
    std::memcpy(raw.data(), &value, sizeof value);
    EXPECT_EQ(bytes.find(raw), std::string::npos);
    EXPECT_EQ(bytes.find(history.find("y")->text(row).substr(0, 9)), std::string::npos);
  }
}

TEST(Seasons, AreThoseOfTheValues) {
  const auto seasons_of = [](double noise, const auto& truth) {
    const Table table = noisy(1, 400, noise, truth);
    HistoryFormat format = infer_format(table, nullptr, forecasting(1), {});
    const History history = learn_history(table, format, 1, {});
    return plan_features(history, format, 400, {}).seasons;
  };
  for (const int season : {3, 9, 17, 23, 30})
    EXPECT_THAT(seasons_of(0.1, [&](int /*s*/, int t) { return t + wave(t, season); }),
                ElementsAre(season));
  EXPECT_THAT(seasons_of(0.2, [](int /*s*/, int t) { return wave(t, 6) + (t % 42 >= 30 ? 1 : 0); }),
              ElementsAre(6, 42));
  EXPECT_THAT(seasons_of(1, [](int /*s*/, int /*t*/) { return 0; }), IsEmpty());
  EXPECT_THAT(seasons_of(0, [](int /*s*/, int t) { return std::pow(1.02, t); }), IsEmpty());
  EXPECT_THAT(seasons_of(0, [](int /*s*/, int t) { return t < 390 ? 100 : 200; }), IsEmpty());
}

// A random walk's error after h steps has the deviation sqrt(h).
TEST(Calibration, IntervalsOfRandomWalksHaveTheirTrueWidth) {
  Random random(5);
  double value = 0;
  const Table history = history_of(
      100, 150, [&](int /*s*/, int t) { return value = t == 0 ? 1000 : value + random.normal(); });
  const Forecast forecast = forecast_of(history, 16, {.interval = 0.9, .quantiles = {0.05, 0.5}});
  for (const int step : {1, 4, 16}) {
    double width = 0;
    for (std::size_t row = step - 1; row < forecast.rows; row += 16) {
      width += (forecast.high[row] - forecast.low[row]) / 100;
      EXPECT_DOUBLE_EQ(forecast.quantiles[2 * row], forecast.low[row]);
      EXPECT_EQ(forecast.quantiles[2 * row + 1], forecast.values[row]);
    }
    EXPECT_NEAR(width / (2 * 1.645 * std::sqrt(step)), 1.1, 0.17) << step;
  }
}

}  // namespace
}  // namespace tabmlp
