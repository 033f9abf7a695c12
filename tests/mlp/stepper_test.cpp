#include "mlp/cpu/stepper.h"

#include <gtest/gtest.h>

#include "mlp/cpu/backend.h"
#include "mlp/cpu/bf16.h"
#include "support/learners.h"

namespace tabmlp::cpu {
namespace {

class StepperTest : public testing::TestWithParam<const Kernels*> {
 protected:
  const Kernels& kernels = *GetParam();
};

INSTANTIATE_TEST_SUITE_P(EveryTarget, StepperTest, testing::ValuesIn(all_kernels()),
                         [](const auto& info) { return info.param->name; });

Buffer weights_after_steps(const Kernels& kernels, int threads, bool keep_gradient) {
  RandomLearner random(full_network(), Loss::cross_entropy, 333);
  Learner& learner = random.learner;
  learner.config.batch_size = 150;
  learner.config.dropout = learner.config.embedding_dropout = 0.1;
  Stepper stepper(kernels, learner, threads, keep_gradient);
  for (int step = 0; step < 7; ++step) stepper.step();
  return learner.state.weights;
}

TEST_P(StepperTest, NeitherThreadsNorStoringTheGradientChangeABit) {
  const Buffer expected = weights_after_steps(kernels, 1, false);
  EXPECT_EQ(weights_after_steps(kernels, 2, false), expected);
  EXPECT_EQ(weights_after_steps(kernels, 7, false), expected);
  EXPECT_EQ(weights_after_steps(kernels, 3, true), expected);
}

TEST(Stepper, Bf16ProductsGiveNearlyTheSameGradient) {
  if (!has_bf16()) GTEST_SKIP() << "this CPU has no bf16";
  Kernels kernels = best_kernels();
  kernels.multiply_bf16 = multiply_bf16;
  std::vector<Buffer> gradients;
  for (const bool allow_bf16 : {false, true}) {
    RandomLearner random(full_network(), Loss::cross_entropy, 45);
    random.learner.config.allow_bf16 = allow_bf16;
    Stepper stepper(kernels, random.learner, 1, true);
    stepper.compute_gradient();
    gradients.push_back(stepper.gradient());
  }
  EXPECT_NE(gradients[0], gradients[1]);
  for (std::size_t i = 0; i < gradients[0].size(); ++i) {
    ASSERT_NEAR(gradients[1][i], gradients[0][i], 2e-3 + 0.02 * std::abs(gradients[0][i]));
  }
}

TEST(Stepper, LazyUpdatesOfPlainSgdEqualDenseOnes) {
  std::vector<Buffer> results;
  for (const bool sparse_updates : {false, true}) {
    RandomLearner random(full_network(), Loss::mse, 12);
    Learner& learner = random.learner;
    learner.config.optimizer = Optimizer::sgd;
    learner.config.beta1 = 0;
    learner.config.batch_size = 2;
    learner.config.sparse_updates = sparse_updates;
    Stepper stepper(best_kernels(), learner, 1);
    for (int step = 0; step < 9; ++step) stepper.step();
    results.push_back(learner.state.weights);
  }
  EXPECT_EQ(results[0], results[1]);
}

TEST(Backend, PausesChangeNothingAndDenormalsStayAsTheCallerHadThem) {
  std::vector<Buffer> results;
  for (const Clock::time_point pause : {Clock::time_point::max(), Clock::time_point::min()}) {
    const RandomLearner random(full_network(), Loss::mse, 40);
    std::vector<Learner> learners(3, random.learner);
    for (Learner& learner : learners) {
      learner.config.batch_size = 16;
      learner.until = 10;
    }
    ThreadPool pool(2);
    const auto backend = cpu::make_backend({&learners[0], &learners[1], &learners[2]}, pool);
    int calls = 0;
    for (; std::ranges::any_of(learners, [](auto& l) { return l.state.step < l.until; }); ++calls) {
      backend->advance(pause, {});
    }
    EXPECT_EQ(calls == 1, pause == Clock::time_point::max());
    results.push_back(learners[2].state.weights);
  }
  EXPECT_EQ(results[0], results[1]);
  const volatile float smallest = std::numeric_limits<float>::min();
  EXPECT_GT(smallest / 2, 0);
}

}  // namespace
}  // namespace tabmlp::cpu
