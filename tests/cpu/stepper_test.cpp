#include "cpu/stepper.h"

#include <gtest/gtest.h>

#include "cpu/backend.h"
#include "support/learners.h"
#include "support/reference.h"

namespace tabmlp::cpu {
namespace {

class StepperTest : public testing::TestWithParam<const Kernels*> {
 protected:
  // Outputs and loss against the reference, and a sample of each block's gradient against the
  // reference's central differences.
  void check(const Network& network, Loss loss, std::size_t rows) {
    RandomLearner random(network, loss, rows);
    Learner& learner = random.learner;
    reference::Mlp naive(learner);
    Stepper stepper(kernels, learner, 1, true);
    ASSERT_NEAR(stepper.compute_gradient(), naive.mean_loss(), 1e-5);

    Matrix<float> outputs(rows, network.outputs);
    Activations block(network, kBlockRows, false);
    stepper.pass().predict(learner.features, learner.rows, block, outputs[0]);
    for (const std::uint32_t row : learner.rows) {
      const reference::Vector expected = naive.outputs(row);
      for (int j = 0; j < network.outputs; ++j) ASSERT_NEAR(outputs[row][j], expected[j], 1e-5);
    }

    for (const Block& part : stepper.pass().layout().blocks) {
      const std::size_t stride = part.count() / (rows > 100 ? 3 : 19) + 1;
      for (std::size_t back = 0; back < part.count(); back += stride) {
        const std::size_t i = part.count() - 1 - back;
        const std::size_t at = part.at(i / part.columns) + i % part.columns;
        constexpr double kStep = 1e-6;
        naive.parameters[at] += kStep;
        const double above = naive.mean_loss();
        naive.parameters[at] -= 2 * kStep;
        const double slope = (above - naive.mean_loss()) / (2 * kStep);
        naive.parameters[at] += kStep;
        ASSERT_NEAR(stepper.gradient()[at], slope, 1e-6 + 1e-4 * std::abs(slope))
            << part.name() << ' ' << i;
      }
    }
  }

  const Kernels& kernels = *GetParam();
};

INSTANTIATE_TEST_SUITE_P(EveryTarget, StepperTest, testing::ValuesIn(all_kernels()),
                         [](const auto& info) { return info.param->name; });

TEST_P(StepperTest, GradientOfEveryKindOfInput) {
  Network network = full_network();
  check(network, Loss::cross_entropy, 7);
  network.bag_width = 0;
  network.knots.assign(19, 3);  // more than one tile of curves
  network.curve_width = 3;
  network.dense = 19;
  network.hidden = {5};
  check(network, Loss::mse, 5);
}

TEST_P(StepperTest, GradientOfEveryActivation) {
  for (int index = 0; index <= static_cast<int>(Activation::identity); ++index) {
    Network network = dense_network(3, {9, 2}, 1);
    network.activation = static_cast<Activation>(index);
    SCOPED_TRACE(name_of(network.activation));
    check(network, Loss::mse, 5);
  }
}

TEST_P(StepperTest, GradientOfEveryLoss) {
  for (int index = 0; index <= static_cast<int>(Loss::perceptron); ++index) {
    const auto loss = static_cast<Loss>(index);
    SCOPED_TRACE(name_of(loss));
    check(dense_network(3, {5}, 3), loss, 19);
    if (loss != Loss::cross_entropy) check(dense_network(3, {}, 1), loss, 1);
  }
}

TEST_P(StepperTest, GradientAcrossBlocksOfRowsAndTilesOfWeights) {
  check(dense_network(51, {3}, 2), Loss::mse, 203);
}

TEST_P(StepperTest, GradientOfSparseInputsAlone) {
  Network network = dense_network(0, {7}, 2);
  network.sparse = 60;
  check(network, Loss::cross_entropy, 9);
}

// The noise depends on the step alone, so the engine's own loss can be differenced.
TEST_P(StepperTest, GradientUnderDropout) {
  RandomLearner random(full_network(), Loss::mse, 33);
  Learner& learner = random.learner;
  learner.regimen.dropout = learner.regimen.lookup_dropout = 0.3;
  Stepper stepper(kernels, learner, 1, true);
  stepper.compute_gradient();
  const Buffer gradient = stepper.gradient();
  const Buffer start = learner.state.weights;
  for (const Block& block : stepper.pass().layout().blocks) {
    const std::span<const float> direction(gradient.data() + block.offset,
                                           block.rows * block.stride);
    const double norm =
        std::sqrt(std::inner_product(direction.begin(), direction.end(), direction.begin(), 0.0));
    if (direction.empty()) continue;
    const auto loss_at = [&](double distance) {
      std::ranges::copy(start, learner.state.weights.begin());
      for (std::size_t i = 0; i < direction.size(); ++i) {
        learner.state.weights[block.offset + i] +=
            static_cast<float>(distance * direction[i] / norm);
      }
      stepper.weights_changed();
      return stepper.compute_gradient();
    };
    EXPECT_NEAR((loss_at(0.01) - loss_at(-0.01)) / 0.02, norm, 0.005 * norm + 1e-5) << block.name();
  }
}

Buffer weights_after_steps(const Kernels& kernels, int threads, bool keep_gradient) {
  RandomLearner random(full_network(), Loss::cross_entropy, 333);
  Learner& learner = random.learner;
  learner.regimen.batch_size = 150;
  learner.regimen.dropout = learner.regimen.lookup_dropout = 0.1;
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

TEST(Stepper, LazyUpdatesOfPlainSgdEqualDenseOnes) {
  std::vector<Buffer> results;
  for (const bool lazy : {false, true}) {
    RandomLearner random(full_network(), Loss::mse, 12);
    Learner& learner = random.learner;
    learner.regimen.optimizer = Optimizer::sgd;
    learner.regimen.beta1 = 0;
    learner.regimen.batch_size = 2;
    learner.regimen.lazy = lazy;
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
      learner.regimen.batch_size = 16;
      learner.until = 10;
    }
    Team team(2);
    const auto backend = make_backend(learners, team);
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
