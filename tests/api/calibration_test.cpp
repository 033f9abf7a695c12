// The probabilities of the model that ships, on rows that it has never seen.

#include <algorithm>
#include <numeric>

#include "support/scratch.h"
#include "support/tables.h"

namespace tabmlp {
namespace {

// Class "b" has about `rate` of the rows, more of them where x is large. With a third class, "c"
// takes half of the others.
Table rare_class_table(std::size_t rows, double rate, bool third_class, std::uint64_t seed) {
  const Table table({noise_column("x", rows, seed), noise_column("z", rows, seed + 100),
                     noise_column("unused", rows, seed + 200)});
  Random random(seed + 300);
  return with_column(table, column_of("y", rows, [&](int r) {
                       if (random.uniform() < rate * std::exp(number_at(table, "x", r) - 0.5))
                         return "b";
                       return third_class && number_at(table, "z", r) + random.normal() > 0 ? "c"
                                                                                            : "a";
                     }));
}

std::vector<double> rare_probabilities(const Predictions& predictions) {
  std::vector<double> rare;
  for (std::size_t at = 1; at < predictions.values.size();
       at += predictions.values.size() / predictions.rows)
    rare.push_back(predictions.values[at]);
  return rare;
}

double mean_of(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

TEST(Calibration, ARareClassGetsItsTrainingRateOnNewRows) {
  for (const auto& [rate, third_class] : {std::pair{0.003, false}, {0.01, true}, {0.05, false}}) {
    const TrainedModel model = train(rare_class_table(6000, rate, third_class, 1),
                                     recipe("preset = 'fast'; hidden = [16]"));
    const double mean =
        mean_of(rare_probabilities(model.predict(rare_class_table(6000, rate, third_class, 2))));
    EXPECT_NEAR(mean / (model.validation()->scores.classes[1].support / 6000), 1, 0.08) << rate;
  }
}

TEST(Calibration, SoDoesItFromMembersThatTrainedOnAllRows) {
  const auto with_time = [](const Table& table) {
    return with_column(table, column_of("t", table.rows(), [](int r) { return r % 1000; }));
  };
  for (const std::string split : {"holdout = 0", "time = 't'"}) {
    const TrainedModel model = train(with_time(rare_class_table(5000, 0.01, false, 1)),
                                     recipe("preset = 'fast'; hidden = [16]; " + split));
    const double mean = mean_of(
        rare_probabilities(model.predict(with_time(rare_class_table(6000, 0.01, false, 2)))));
    EXPECT_NEAR(mean / (model.training.classes[1].support / 5000), 1, 0.08) << split;
  }
}

TEST(Calibration, ACutOffChosenOutOfFoldFlagsAsManyNewRows) {
  std::array<double, 2> flagged{};  // The fraction of new rows above each cut-off, over the seeds.
  for (const int seed : {1, 2, 3}) {
    const TrainedModel model = train(rare_class_table(10'000, 0.01, false, seed), recipe(""));
    std::vector<double> validated = rare_probabilities(model.out_of_fold);
    std::ranges::sort(validated);
    const auto fresh = rare_probabilities(model.predict(rare_class_table(20'000, 0.01, false, 0)));
    for (const double p : fresh) {
      flagged[0] += p >= validated[9500] ? 1 / 60'000.0 : 0;
      flagged[1] += p >= validated[9900] ? 1 / 60'000.0 : 0;
    }
  }
  EXPECT_NEAR(flagged[0], 0.05, 0.008);
  // On so weak a signal, the noise of single members lengthens the tail of the out-of-fold
  // probabilities, and their average has less of it.
  EXPECT_GT(flagged[1], 0.005);
  EXPECT_LT(flagged[1], 0.012);
}

TEST(Calibration, PlainFoldsAverageTheirProbabilities) {
  const TrainedModel model =
      train(rare_class_table(1500, 0.05, false, 1),
            recipe("preset = 'plain'; hidden = [16]; lr = 0.03; epochs = 40; folds = 5"));
  const double fresh =
      mean_of(rare_probabilities(model.predict(rare_class_table(8000, 0.05, false, 2))));
  EXPECT_NEAR(fresh / mean_of(rare_probabilities(model.out_of_fold)), 1, 0.08);
}

}  // namespace
}  // namespace tabmlp
