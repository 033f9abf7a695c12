#include "metrics/metric.h"

#include <cmath>
#include <nlohmann/json.hpp>

#include "metrics/accumulator.h"
#include "support/scratch.h"

namespace tabmlp {
namespace {

using Numbers = std::vector<double>;
using testing::DoubleNear;
using testing::Pointwise;

const std::vector<std::string> kLabels = {"a", "b", "c"};

Scores regression_scores(const Outcomes& outcomes) {
  return MetricAccumulator(outcomes).scores({});
}

Scores classification_scores(Outcomes outcomes, std::span<const std::string> labels) {
  outcomes.objective = {Loss::cross_entropy};
  return MetricAccumulator(outcomes).scores(labels.first(outcomes.width));
}

double score(Metric metric, Outcomes outcomes) {
  if (task_of(metric) == Task::classification) outcomes.objective = {Loss::cross_entropy};
  return MetricAccumulator(outcomes, metric).score(metric);
}

TEST(Scores, OfAddedPartsAreThoseOfAllTheRows) {
  const Numbers actual = {0, 0, 1, 2, 2, 1};
  const Numbers weights = {1, 7, 2, 1, 3, 0.5};
  const Numbers predicted = {.5, .3, .2, .4, .1, .5, .2, .6, .2,
                             .1, .1, .8, .1, .2, .7, .3, .4, .3};
  for (const std::size_t width : {1, 3}) {
    const auto labels = std::span(kLabels).first(width == 1 ? 0 : 3);
    const auto rows = [&](std::size_t first, std::size_t count) {
      return Outcomes{width,
                      std::span(actual).subspan(first, count),
                      std::span(predicted).subspan(first * width, count * width),
                      std::span(weights).subspan(first, count),
                      {width == 1 ? Loss::mse : Loss::cross_entropy}};
    };
    const Scores all =
        width == 1 ? regression_scores(rows(0, 6)) : classification_scores(rows(0, 6), labels);
    MetricAccumulator sum;
    for (const Outcomes& part : {rows(0, 0), rows(0, 1), rows(1, 0), rows(1, 5)})
      sum += MetricAccumulator(part);
    const Scores added = sum.scores(labels);
    for (const auto& [name, value] : all.metrics) EXPECT_NEAR(added[name], value, 1e-12) << name;
    EXPECT_EQ(added.confusion, all.confusion);
    for (std::size_t k = 0; k < labels.size(); ++k)
      EXPECT_EQ(added.classes[k].f1, all.classes[k].f1);
  }
}

TEST(Scores, MatchScikitLearn) {
  const auto fixture =
      nlohmann::json::parse(read_file(TABMLP_SOURCE_DIR "/tests/fixtures/sklearn.json"));
  for (const std::string task : {"regression", "classification"}) {
    for (const auto& test : fixture.at(task)) {
      const Numbers actual = test["actual"];
      const Numbers predicted = test["predicted"];
      const Numbers weights = test["weights"];
      const Outcomes outcomes{test["width"], actual, predicted, weights};
      const Scores scores = task == "regression" ? regression_scores(outcomes)
                                                 : classification_scores(outcomes, kLabels);
      EXPECT_EQ(scores.metrics.size(), test["metrics"].size());
      for (const auto& [name, value] : scores.metrics) {
        EXPECT_NEAR(value, test["metrics"].at(name), 1e-12) << name;
      }
      const std::array<Objective, 3> objectives = {
          {{Loss::poisson}, {Loss::tweedie, 1.25}, {Loss::gamma}}};
      for (std::size_t i = 0; task == "regression" && i < objectives.size(); ++i) {
        EXPECT_NEAR(
            score(Metric::deviance, {test["width"], actual, predicted, weights, objectives[i]}),
            test["deviances"][i], 1e-12);
      }
      EXPECT_EQ(scores.confusion, test.value("confusion", Numbers{}));
      for (std::size_t k = 0; k < scores.classes.size(); ++k) {
        const ClassScores& c = scores.classes[k];
        EXPECT_THAT((Numbers{c.precision, c.recall, c.f1, c.support}),
                    Pointwise(DoubleNear(1e-12), test["classes"][k].get<Numbers>()));
      }
    }
  }
}

TEST(Scores, RmsleNeedsTargetsFromZeroAndLiftsPredictionsToZero) {
  EXPECT_EQ(score(Metric::rmsle, {1, Numbers{0, 3}, Numbers{-5, 3}}), 0);
  EXPECT_EQ(regression_scores({1, Numbers{-0.5, 3}, Numbers{1, 3}}).metrics.size(), 3);
}

TEST(Scores, AnUnseenLabelIsWrong) {
  const Scores scores = classification_scores({2, Numbers{0, 2}, Numbers{1, 0, 1, 0}}, kLabels);
  EXPECT_EQ(scores["accuracy"], 0.5);
  EXPECT_NEAR(scores["log_loss"], -std::log(1e-7) / 2, 1e-6);
  EXPECT_EQ(scores.classes[0].precision, 0.5);
  EXPECT_EQ(scores.confusion, (Numbers{1, 0, 0, 0}));
}

TEST(Scores, AucSkipsAbsentClasses) {
  EXPECT_EQ(score(Metric::auc, {3, Numbers{0, 2}, Numbers{.6, .3, .1, .2, .3, .5}}), 1);
}

TEST(Scores, WhatIsUndefinedIsNan) {
  EXPECT_TRUE(std::isnan(score(Metric::rmse, {})));
  EXPECT_TRUE(std::isnan(score(Metric::r2, {1, Numbers{.1, .1, .1}, Numbers{1, 2, 3}})));
  EXPECT_TRUE(std::isnan(score(Metric::auc, {2, Numbers{1, 1}, Numbers{.2, .8, .4, .6}})));
  EXPECT_TRUE(std::isnan(score(Metric::auc, {2, Numbers{0, 1}, Numbers{NAN, NAN, .4, .6}})));
  EXPECT_TRUE(std::isnan(Scores{}["rmse"]));
}

TEST(Scores, SurviveSaving) {
  Scores saved = classification_scores({2, Numbers{1, 1}, Numbers{.2, .8, .6, .4}}, kLabels);
  Scores loaded;
  Archive::load(Archive::save("test", 1, [&](Archive& archive) { archive("s", saved); }), "test", 1,
                [&](Archive& archive) { archive("s", loaded); });
  EXPECT_EQ(loaded.metrics.size(), 7);
  EXPECT_EQ(loaded["log_loss"], saved["log_loss"]);
  EXPECT_EQ(loaded.confusion, saved.confusion);
  EXPECT_EQ(loaded.classes.at(1).recall, 0.5);
}

}  // namespace
}  // namespace tabmlp
