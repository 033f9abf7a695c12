#include "mlp/cpu/kernels.h"

#include <gtest/gtest.h>

#include "base/random.h"
#include "mlp/cpu/bf16.h"
#include "mlp/cpu/mlp.h"
#include "support/reference.h"

namespace tabmlp::cpu {
namespace {

class KernelsTest : public testing::TestWithParam<const Kernels*> {
 protected:
  PaddedMatrix random_matrix(int rows, int columns) {
    PaddedMatrix matrix(round_up(rows, 4), columns);
    for (int row = 0; row < rows; ++row) {
      std::generate_n(matrix.view()[row], columns, [&] {
        const double value = random.uniform(-1, 1);
        return static_cast<float>(few_digits ? std::round(128 * value) / 128 : value);
      });
    }
    return matrix;
  }

  void check_product(int rows, int columns, int depth, bool transposed, Into into) {
    PaddedMatrix a = transposed ? random_matrix(depth, rows) : random_matrix(rows, depth);
    for (int unit = 0; unit < (transposed ? rows : depth); ++unit) {
      if (random.uniform() >= dead_share) continue;
      // Some stay alive in their last row alone.
      const int zeros = (transposed ? depth : rows) - (unit % 4 == 0 ? 1 : 0);
      for (int row = 0; row < zeros; ++row) a.view()[row][unit] = 0;
    }
    PaddedMatrix b = random_matrix(depth, columns);
    PaddedMatrix bias = random_matrix(1, columns);
    PaddedMatrix before = random_matrix(rows, columns);
    PaddedMatrix c = before;
    PaddedMatrix also = before;
    multiply({a.view(), b.view(), c.view(), rows, columns, depth, transposed, into,
              into == Into::replace ? bias.view().data : nullptr, also.view().data});
    for (int i = 0; i < rows; ++i) {
      for (int j = 0; j < columns; ++j) {
        double sum = 0;
        for (int k = 0; k < depth; ++k)
          sum += double{transposed ? a.view()[k][i] : a.view()[i][k]} * b.view()[k][j];
        const double old = before.view()[i][j];
        const double expected =
            into == Into::chain ? old * sum : sum + (into == Into::add ? old : bias.view()[0][j]);
        ASSERT_NEAR(c.view()[i][j], expected, 1e-7 * (depth + 4))
            << rows << 'x' << columns << 'x' << depth;
        ASSERT_EQ(also.view()[i][j], into == Into::chain ? c.view()[i][j] : old);
      }
    }
  }

  void check_products() {
    for (const int rows : {1, 3, 5, 8, 9, 11, 17}) {
      for (const int columns : {1, 9, 31, 47, 67}) {
        for (const bool transposed : {false, true}) {
          for (const Into into : {Into::replace, Into::add, Into::chain}) {
            check_product(rows, columns, 1 + static_cast<int>(random.below(13)), transposed, into);
          }
        }
      }
    }
    for (const Into into : {Into::replace, Into::add, Into::chain}) {
      check_product(23, 51, 431, false, into);
      check_product(23, 51, 431, true, into);
    }
  }

  const Kernels& kernels = *GetParam();
  void (*multiply)(const Product&) = kernels.multiply;
  bool few_digits = false;  // then bf16 holds every input exactly
  double dead_share = 0;    // of A's columns, which are zero
  Random random{1};
};

INSTANTIATE_TEST_SUITE_P(EveryTarget, KernelsTest, testing::ValuesIn(all_kernels()),
                         [](const auto& info) { return info.param->name; });

TEST_P(KernelsTest, ProductsMatchNaiveLoopsOnOddShapes) { check_products(); }

TEST_P(KernelsTest, ProductsThatSkipDeadUnitsMatchThemToo) {
  for (const double share : {0.5, 1.0}) {
    dead_share = share;
    check_products();
  }
}

TEST_P(KernelsTest, Bf16ProductsMatchThemToo) {
  if (!has_bf16()) GTEST_SKIP() << "this CPU has no bf16";
  multiply = multiply_bf16;
  few_digits = true;
  check_products();
}

TEST_P(KernelsTest, GathersSumsAndTransposesMatchNaiveLoops) {
  constexpr int kRows = 21;
  const std::vector<SparseEntry> entries = {{20, 0.5F}, {3, -2}, {3, 1}};
  for (const int columns : {1, 8, 13, 59, 141}) {
    PaddedMatrix source = random_matrix(kRows, columns + 3);
    PaddedMatrix out(2, columns + 1);
    PaddedMatrix flipped(round_up(columns, 4), kRows);
    const View in = source.view();
    kernels.gather(entries, in, columns, in[0], out.view()[0]);
    kernels.sum_rows(in, kRows, columns, out.view()[1]);
    kernels.transpose(in, kRows, columns, flipped.view());
    for (int j = 0; j < columns; ++j) {
      EXPECT_NEAR(out.view()[0][j], in[0][j] + 0.5 * in[20][j] - in[3][j], 1e-6);
      double sum = 0;
      for (int i = 0; i < kRows; ++i) {
        sum += in[i][j];
        ASSERT_EQ(flipped.view()[j][i], in[i][j]);
      }
      EXPECT_NEAR(out.view()[1][j], sum, 1e-5);
    }
    EXPECT_EQ(out.view()[0][columns], 0);
  }
}

TEST_P(KernelsTest, ActivationsAndSlopesMatchTheirDefinitionsEvenAtExtremes) {
  std::vector<float> zs = {-1e30F, -1e4F, -95, 95, 1e4F, 1e30F, 1e-3F, -1e-3F};
  for (int i = 0; i < 301; ++i) zs.push_back(static_cast<float>(random.uniform(-25, 25)));
  const int count = static_cast<int>(zs.size());
  for (int index = 0; index <= static_cast<int>(Activation::identity); ++index) {
    const auto kind = static_cast<Activation>(index);
    PaddedMatrix values(1, count);
    PaddedMatrix derivatives(1, count);
    std::ranges::copy(zs, values.view().data);
    kernels.activate({.activation = kind,
                      .values = values.view(),
                      .rows = 1,
                      .columns = count,
                      .derivatives = derivatives.view().data});
    for (int i = 0; i < count; ++i) {
      const double z = zs[i];
      const double h = 1e-6 * std::max(1.0, std::abs(z));
      const double value = reference::activate(kind, z);
      const double derivative =
          (reference::activate(kind, z + h) - reference::activate(kind, z - h)) / (2 * h);
      ASSERT_NEAR(values.view()[0][i], value, 2e-6 * (1 + std::abs(value)))
          << name_of(kind) << ' ' << z;
      ASSERT_NEAR(derivatives.view()[0][i], derivative, 1e-5) << name_of(kind) << ' ' << z;
    }
  }
}

TEST_P(KernelsTest, DropoutDropsItsShareOfEveryRowAndUnitAndKeepsTheMean) {
  constexpr int kSize = 400;
  std::vector<std::uint32_t> keys(stride_for(kSize));
  for (std::uint32_t& key : keys) key = static_cast<std::uint32_t>(random.bits()) | 1;
  PaddedMatrix values(kSize, kSize);
  PaddedMatrix derivatives(kSize, kSize);
  const View view = values.view();
  for (int row = 0; row < kSize; ++row) std::fill_n(view[row], kSize, 1.F);
  kernels.activate({.values = view,
                    .rows = kSize,
                    .columns = kSize,
                    .derivatives = derivatives.view().data,
                    .dropout = {0.2F, 5, keys.data()}});
  for (int i = 0; i < kSize; ++i) {
    double row = 0;
    double unit = 0;
    double pair = 0;
    for (int j = 0; j < kSize; ++j) {
      ASSERT_TRUE(view[i][j] == 0 || view[i][j] == 1.25F);
      ASSERT_EQ(derivatives.view()[i][j], view[i][j]);
      row += view[i][j];
      unit += view[j][i];
      pair += view[j][i] * view[j][(i + 1) % kSize];
    }
    ASSERT_NEAR(row / kSize, 1, 0.11);
    ASSERT_NEAR(unit / kSize, 1, 0.11);
    ASSERT_NEAR(pair / kSize, 1, 0.17);  // so neighbours drop independently
  }
}

TEST_P(KernelsTest, LossesAreExactAtExtremeLogits) {
  const std::vector<float> outputs = {1e30F, -1e30F, 0, -200, 200, 0.5F, 1, 2, 3};
  const std::vector<std::uint32_t> rows = {0, 1, 2};
  Targets targets{{3, 1}, {}};
  targets.values.values = {1, 0, 2};
  for (const Loss loss :
       {Loss::cross_entropy, Loss::binary_cross_entropy, Loss::perceptron, Loss::poisson}) {
    std::vector<float> losses(3);
    PaddedMatrix gradients(3, 3);
    Buffer scratch(6 * kLossRows);
    kernels.losses({{loss},
                    {outputs.data(), 3},
                    3,
                    rows,
                    &targets,
                    1,
                    losses.data(),
                    gradients.view(),
                    1,
                    scratch.data()});
    for (const std::size_t row : rows) {
      for (int j = 0; j < 3; ++j) EXPECT_TRUE(std::isfinite(gradients.view()[row][j]));
      if (loss == Loss::poisson && row < 2) continue;  // whose true loss no float holds
      const reference::Vector logits(&outputs[3 * row], &outputs[3 * row] + 3);
      const double expected = reference::loss({loss}, logits, {*targets.values[row]});
      EXPECT_NEAR(losses[row], expected, 1e-6 * (1 + expected)) << name_of(loss);
    }
  }
}

TEST_P(KernelsTest, UpdatesMatchTheirFormulasOnChosenRows) {
  constexpr int kColumns = 21;
  const std::vector<std::uint32_t> which = {2, 0};
  for (const Optimizer kind :
       {Optimizer::sgd, Optimizer::adam, Optimizer::adamw, Optimizer::rosenblatt}) {
    const UpdateRule rule{kind, true, 0.1F, 0.9F, 0.3F, 0, 0.8F, 0.2F, 0.7F, 0.3F, 0.01F};
    PaddedMatrix before = random_matrix(3, kColumns);
    PaddedMatrix gradient = random_matrix(2, kColumns);
    PaddedMatrix weights = before;
    PaddedMatrix first(3, kColumns);
    PaddedMatrix second(3, kColumns);
    for (int step = 0; step < 2; ++step) {
      kernels.update(rule, {weights.view(), first.view().data, second.view().data, gradient.view(),
                            2, kColumns, which.data()});
    }
    for (int j = 0; j < kColumns; ++j) {
      double w = before.view()[2][j];
      double m = 0;
      double v = 0;
      for (int step = 0; step < 2; ++step) {
        double g = gradient.view()[0][j];
        if (kind == Optimizer::sgd || kind == Optimizer::adam)
          g += 0.3 * w;
        else
          w *= 0.9;
        m = 0.8 * m + (kind == Optimizer::sgd ? g : 0.2 * g);
        v = 0.7 * v + 0.3 * g * g;
        w -= 0.1 * (kind == Optimizer::sgd          ? g + 0.8 * m
                    : kind == Optimizer::rosenblatt ? g
                                                    : m / (std::sqrt(v) + 0.01));
      }
      EXPECT_NEAR(weights.view()[2][j], w, 1e-6) << name_of(kind);
      EXPECT_EQ(weights.view()[1][j], before.view()[1][j]);
    }
  }
}

}  // namespace
}  // namespace tabmlp::cpu
