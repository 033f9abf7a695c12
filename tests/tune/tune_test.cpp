#include "tabmlp/tune.h"

#include "support/scratch.h"
#include "support/tables.h"

namespace tabmlp {
namespace {

using testing::HasSubstr;

TEST(Tune, ASweepRanksEveryCombinationAndItsBestRecipeTrainsItsBestModel) {
  const Table table = sample_table(200);
  const Tuning tuning =
      tune(table, recipe("preset = 'plain'; optimizer = 'sgd'; epochs = 20; metric = 'r2'"),
           {"lr=1e-6/0.05/1e6", "hidden=4,4/8"});
  ASSERT_EQ(tuning.trials.size(), 6);
  EXPECT_EQ(tuning.trials[0].changes.lr, 0.05);
  EXPECT_EQ(tuning.trials[2].changes.lr, 1e-6);
  EXPECT_GT(tuning.trials[0].score, tuning.trials[1].score);
  EXPECT_THAT(tuning.trials[5].dropped, HasSubstr("diverged"));
  EXPECT_EQ(tuning.best.validation()->scores["r2"], tuning.trials[0].score);
  EXPECT_TRUE(train(table, tuning.best.options()).to_bytes() == tuning.best.to_bytes());
}

// The given options leave a search so few choices that it ends by trying them all, not by the
// clock.
TEST(Tune, ASearchDropsPoorTrialsEarlyAndLeavesGivenOptionsAlone) {
  const Tuning tuning = tune(
      sample_table(100),
      recipe("preset = 'plain'; hidden = [8]; activation = 'relu'; dropout = 0; weight_decay = 0; "
             "schedule = 'constant'; epochs = 10; time_limit = 1e4"));
  EXPECT_EQ(tuning.trials.size(), 17);
  EXPECT_THAT(tuning.trials.back().dropped, HasSubstr("trailed after 2 epochs"));
  EXPECT_GT(tuning.best.options().lr, 0.001);
  EXPECT_EQ(tuning.best.options().hidden, std::vector{8});
}

TEST(Tune, RefusesSweepsThatCannotBeRanked) {
  const auto refusal = [](const std::string& options, const std::string& sweep) {
    return error_of<UsageError>([&] { return tune(sample_table(30), recipe(options), {sweep}); });
  };
  EXPECT_THAT(refusal("", "metric=mae/rmse"), HasSubstr("cannot be swept"));
  const std::string plain = "preset = 'plain'; epochs = 1";
  EXPECT_THAT(refusal(plain, "loss=mse/pinball"), HasSubstr("scored in different ways"));
  EXPECT_THAT(refusal(plain + "; loss = 'pinball'", "quantile=0.5/0.9"),
              HasSubstr("scored in different ways"));
  EXPECT_THAT(refusal("", "dropout"), HasSubstr("takes an option and its values"));
  EXPECT_THAT(refusal("", "lr=0.1/0.2"), HasSubstr("--lr-scale"));
  EXPECT_THAT(refusal("preset = 'plain'; holdout = 0", "lr=0.1"), HasSubstr("validation rows"));
}

}  // namespace
}  // namespace tabmlp
