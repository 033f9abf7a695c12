// The rules that turn probabilities into labels.

#include <gmock/gmock.h>

#include "base/display.h"
#include "ensemble/describe.h"
#include "support/tables.h"

namespace tabmlp {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

double risk_of(double x) { return 1 / (1 + std::exp(3 - 1.5 * x)); }

// About a tenth of the rows are "fraud", with the chance risk_of(x). The others are "legal".
Table payments(std::size_t rows, std::uint64_t seed) {
  Random random(seed);
  const Table features(
      {noise_column("x", rows, seed + 50), noise_column("noise", rows, seed + 90)});
  return with_column(features, column_of("y", rows, [&](int row) {
                       return random.uniform() < risk_of(number_at(features, "x", row)) ? "fraud"
                                                                                        : "legal";
                     }));
}

// The best F1 of any of a hundred cut-offs on the true risk.
double best_f1(const Table& table) {
  std::vector<std::pair<double, bool>> rows;
  for (int row = 0; row < static_cast<int>(table.rows()); ++row)
    rows.emplace_back(risk_of(number_at(table, "x", row)), table.find("y")->text(row) == "fraud");
  double best = 0;
  for (int percent = 1; percent < 100; ++percent) {
    double right = 0;
    double total = 0;
    for (const auto& [risk, fraud] : rows) {
      const bool called = risk >= percent / 100.0;
      right += called && fraud ? 2 : 0;
      total += (called ? 1 : 0) + (fraud ? 1 : 0);
    }
    best = std::max(best, right / total);
  }
  return best;
}

TEST(Accuracy, ATunedCutOffIsNearlyTheBestAndLeavesProbabilitiesAlone) {
  const Table table = payments(3000, 1);
  const Table fresh = payments(20000, 2);
  const TrainedModel model =
      train(table, recipe("preset = 'fast'; metric = 'f1'; positive = 'fraud'"));
  const double score = evaluate(model, fresh).scores["f1"];
  EXPECT_GT(score, best_f1(fresh) - 0.015);
  EXPECT_NEAR(model.validation()->scores["f1"], score, 0.05);
  EXPECT_EQ(model.predict(fresh).values,
            train(table, recipe("preset = 'fast'")).predict(fresh).values);

  // Balanced accuracy is best where the cut-off is the frequency of the class.
  const Model balanced =
      train(table, recipe("preset = 'fast'; metric = 'balanced_accuracy'; positive = 'fraud'"));
  EXPECT_NEAR(balanced.threshold().value_or(1), 0.09, 0.03);
}

TEST(Calibration, TuningACutOffOnNoiseEarnsNoScore) {
  double sum = 0;
  for (int seed = 0; seed < 30; ++seed) {
    const Table table = with_column(payments(300, seed), noise_column("x", 300, 1000 + seed));
    sum += train(table, recipe("preset = 'fast'; metric = 'mcc'")).validation()->scores["mcc"];
  }
  EXPECT_LT(sum / 30, 0.02);
}

TEST(Decisions, LabelsFollowTheSavedRule) {
  struct Case {
    int classes;
    std::string options;
    std::size_t (*label)(const double* p);
  };
  for (const auto& [classes, options, label] :
       std::vector<Case>{{2, "threshold = 0.8",
                          [](const double* p) -> std::size_t { return p[1] >= 0.8 ? 1 : 0; }},
                         {2, "threshold = 0.8; positive = 'A'",
                          [](const double* p) -> std::size_t { return p[0] >= 0.8 ? 0 : 1; }},
                         {2, "costs = ['a=10', 'b=1']",
                          [](const double* p) -> std::size_t { return 10 * p[0] > p[1] ? 0 : 1; }},
                         {3, "costs = ['c=5']; preset = 'plain'",
                          [](const double* p) -> std::size_t {
                            return 5 * p[2] > std::max(p[0], p[1]) ? 2 : p[1] > p[0] ? 1 : 0;
                          }},
                         {3, "threshold = 0.2; positive = 'b'", [](const double* p) -> std::size_t {
                            return p[1] >= 0.2 ? 1 : p[2] > p[0] ? 2 : 0;
                          }}}) {
    const Table table = sample_table(200, classes);
    const Model model =
        Model::from_bytes(train(table, recipe("hidden = [8]; epochs = 3; " + options)).to_bytes());
    const Predictions predictions = model.predict(table);
    double right = 0;
    for (std::size_t row = 0; row < 200; ++row) {
      const std::span probabilities = std::span(predictions.values).subspan(row * classes, classes);
      const std::size_t expected = label(probabilities.data());
      EXPECT_EQ(predictions.labels[row], expected) << options;
      EXPECT_EQ(model.label_of(probabilities), expected);
      right += table.find("y")->text(row) == model.classes()[expected] ? 1 : 0;
    }
    EXPECT_DOUBLE_EQ(evaluate(model, table).scores["accuracy"], right / 200) << options;
  }
}

TEST(Decisions, BalancedAccuracyFavoursTheRareOnesOfManyClasses) {
  const Table two = payments(1500, 1);
  const Table table =
      with_column(two, column_of("y", 1500, [&](int row) {
                    return number_at(two, "noise", row) > 1 ? "other" : two.find("y")->text(row);
                  }));
  const auto score = [&](const std::string& metric) {
    return train(table, recipe("preset = 'fast'; metric = '" + metric + "'"))
        .validation()
        ->scores["balanced_accuracy"];
  };
  EXPECT_GT(score("balanced_accuracy"), score("accuracy") + 0.05);
}

TEST(Decisions, ADefaultPositiveClassThatIsTheUsualOneGetsAWarning) {
  const Table table = payments(400, 1);
  EXPECT_THAT(train(table, recipe("preset = 'fast'; metric = 'f1'")).warnings(),
              testing::ElementsAre(HasSubstr("f1 is about 'legal'")));
  EXPECT_THAT(train(table, recipe("preset = 'fast'; metric = 'f1'; positive = 'legal'")).warnings(),
              testing::IsEmpty());
}

TEST(Decisions, TheSummaryGivesTheMeanCostOfMistakes) {
  const Table table = payments(400, 1);
  const TrainedModel model = train(table, recipe("preset = 'fast'; costs = ['fraud=10']"));
  double cost = 0;
  for (std::size_t row = 0; row < 400; ++row) {
    const std::string actual = table.find("y")->text(row);
    if (actual != model.classes()[model.out_of_fold.labels[row]])
      cost += actual == "fraud" ? 10 : 1;
  }
  EXPECT_THAT(describe_decision(model), HasSubstr("cost " + number_text(cost / 400) + " a row"));
}

TEST(Decisions, RulesThatMakeNoSenseAreRefused) {
  for (const auto& [options, message] : std::vector<std::pair<std::string, std::string>>{
           {"threshold = 0.3", "needs --positive"},
           {"positive = 'd'", "the classes are a, b, c"},
           {"costs = ['a=ten']", "such as yes=10"},
           {"costs = ['a=0', 'b=0', 'c=0']", "above zero"},
           {"costs = ['a=2']; threshold = 0.3", "choose one"},
           {"costs = ['a=2']; class_weight = 'balanced'", "choose one"}}) {
    const Options given = recipe(options);
    EXPECT_THAT([&] { train(sample_table(60, 3), given); },
                ThrowsMessage<UsageError>(HasSubstr(message)));
  }
}

}  // namespace
}  // namespace tabmlp
