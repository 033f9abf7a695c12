// What every back end must compute: the CPU's under each instruction set, and the GPU's.

#include "mlp/backend.h"

#include <gtest/gtest.h>

#include "mlp/cpu/backend.h"
#include "mlp/cuda/backend.h"
#include "support/learners.h"
#include "support/reference.h"

namespace tabmlp {
namespace {

// The parameter is null for the GPU.
class BackendTest : public testing::TestWithParam<const cpu::Kernels*> {
 protected:
  struct Measured {
    double loss;
    Buffer gradient;
    Matrix<float> outputs;
  };

  void SetUp() override {
    if (GetParam() == nullptr && cuda::obstacle()) GTEST_SKIP() << *cuda::obstacle();
  }

  // A first step of SGD at a rate of zero leaves its gradient as the momentum.
  static Measured measure(Learner learner) {
    learner.config.optimizer = Optimizer::sgd;
    learner.config.learning_rate = 0;
    learner.until = 1;
    ThreadPool pool(1);
    const auto backend = GetParam() != nullptr ? cpu::make_backend({&learner}, pool, *GetParam())
                                               : cuda::make_backend({&learner}, pool);
    backend->advance(Clock::time_point::max(), {});
    backend->fetch(0, true);
    Matrix<float> outputs(learner.rows.size(), learner.network.outputs);
    backend->predict({{{0, learner.rows, outputs[0]}}});
    const LearnerState& state = learner.state;
    return {state.loss_sum / static_cast<double>(state.loss_rows), state.first_moments, outputs};
  }

  // Outputs and loss against the reference, and a sample of each block's gradient against the
  // reference's central differences.
  static void check(const Network& network, Loss loss, std::size_t rows) {
    const RandomLearner random(network, loss, rows);
    reference::Mlp naive(random.learner);
    const Measured measured = measure(random.learner);
    ASSERT_NEAR(measured.loss, naive.mean_loss(), 1e-5);
    for (const std::uint32_t row : random.learner.rows) {
      const reference::Vector expected = naive.outputs(row);
      for (int j = 0; j < network.outputs; ++j) {
        ASSERT_NEAR(measured.outputs[row][j], expected[j], 1e-5);
      }
    }

    for (const Block& part : Layout(network).blocks) {
      const std::size_t stride = part.count() / (rows > 100 ? 3 : 19) + 1;
      for (std::size_t back = 0; back < part.count(); back += stride) {
        const std::size_t i = part.count() - 1 - back;
        const std::size_t at = part.at(i / part.columns) + i % part.columns;
        constexpr double kStep = 1e-6;
        naive.parameters[at] += kStep;
        const double above = naive.mean_loss();
        naive.parameters[at] -= 2 * kStep;
        const double derivative = (above - naive.mean_loss()) / (2 * kStep);
        naive.parameters[at] += kStep;
        ASSERT_NEAR(measured.gradient[at], derivative, 1e-6 + 1e-4 * std::abs(derivative))
            << part.name() << ' ' << i;
      }
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Cpu, BackendTest, testing::ValuesIn(cpu::all_kernels()),
                         [](const auto& info) { return info.param->name; });
INSTANTIATE_TEST_SUITE_P(Cuda, BackendTest, testing::Values(nullptr));

TEST_P(BackendTest, GradientOfEveryKindOfInput) {
  Network network = full_network();
  check(network, Loss::cross_entropy, 7);
  network.embedding_bag_width = 0;
  network.knots.assign(19, 3);  // more than one tile of curves
  network.numeric_width = 3;
  network.dense = 19;
  network.hidden = {5};
  check(network, Loss::mse, 5);
}

TEST_P(BackendTest, GradientOfEveryActivation) {
  for (int index = 0; index <= static_cast<int>(Activation::identity); ++index) {
    Network network = dense_network(3, {9, 2}, 1);
    network.activation = static_cast<Activation>(index);
    SCOPED_TRACE(name_of(network.activation));
    check(network, Loss::mse, 5);
  }
}

TEST_P(BackendTest, GradientOfEveryLoss) {
  for (const auto& [loss, name] : names_of(Loss{})) {
    SCOPED_TRACE(name_of(loss));
    check(dense_network(3, {5}, 3), loss, 19);
    if (loss != Loss::cross_entropy) check(dense_network(3, {}, 1), loss, 1);
  }
}

TEST_P(BackendTest, GradientAcrossBlocksOfRowsAndTilesOfWeights) {
  check(dense_network(51, {3}, 2), Loss::mse, 203);
}

TEST_P(BackendTest, GradientOfSparseInputsAlone) {
  Network network = dense_network(0, {7}, 2);
  network.sparse = 60;
  check(network, Loss::cross_entropy, 9);
}

// The noise depends on the step alone, so the engine's own loss can be differenced.
TEST_P(BackendTest, GradientUnderDropout) {
  RandomLearner random(full_network(), Loss::mse, 33);
  random.learner.config.dropout = random.learner.config.embedding_dropout = 0.3;
  const Buffer gradient = measure(random.learner).gradient;
  for (const Block& block : Layout(random.learner.network).blocks) {
    const std::span<const float> direction(gradient.data() + block.offset,
                                           block.rows * block.stride);
    const double norm =
        std::sqrt(std::inner_product(direction.begin(), direction.end(), direction.begin(), 0.0));
    if (direction.empty()) continue;
    const auto loss_at = [&](double distance) {
      Learner moved = random.learner;
      for (std::size_t i = 0; i < direction.size(); ++i) {
        moved.state.weights[block.offset + i] += static_cast<float>(distance * direction[i] / norm);
      }
      return measure(moved).loss;
    };
    EXPECT_NEAR((loss_at(0.01) - loss_at(-0.01)) / 0.02, norm, 0.005 * norm + 1e-5) << block.name();
  }
}

}  // namespace
}  // namespace tabmlp
