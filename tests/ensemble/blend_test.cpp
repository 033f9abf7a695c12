// The blend, from outputs that are made up, so that the right weights and temperatures are known.

#include "ensemble/blend.h"

#include <gmock/gmock.h>

#include <functional>

#include "ensemble/prepare.h"
#include "support/tables.h"

namespace tabmlp {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;

// Writes one row's outputs, given its target on the networks' scale and its x.
using Outputs = std::function<std::vector<double>(double target, double x)>;

Blending blend_of(const Table& table, const std::vector<Outputs>& settings) {
  ThreadPool pool(1);
  const Dataset dataset = prepare_dataset(table, nullptr, recipe(""), pool, {});
  FoldResults results;
  for (const Outputs& outputs : settings) {
    results.emplace_back();
    for (const Fold& fold : dataset.plan.folds) {
      FoldResult& result = results.back().emplace_back();
      for (const std::uint32_t row : fold.valid) {
        for (const double output : outputs(*dataset.encoded().targets.values[row],
                                           number_at(table, "x", static_cast<int>(row))))
          result.outputs.push_back(static_cast<float>(output));
      }
    }
  }
  return blend_members(dataset, results, pool);
}

TEST(Blend, IndependentErrorsShareByTheirPrecisionAndAUselessSettingGetsNothing) {
  Random random(1);
  const auto noisy = [&](double deviation) {
    return
        [&, deviation](double y, double) { return std::vector{y + deviation * random.normal()}; };
  };
  const Table table({noise_column("x", 4000, 1), noise_column("y", 4000, 2)});
  // Variances of 0.01 and 0.02 are best mixed two to one.
  EXPECT_THAT(blend_of(table, {noisy(0.1), noisy(0.1 * std::sqrt(2)), noisy(3)}).blend.weights,
              ElementsAre(DoubleNear(2.0 / 3, 0.08), DoubleNear(1.0 / 3, 0.08), 0));
}

TEST(Blend, CalibrationRecoversTheTrueProbabilitiesFromOverconfidentBiasedLogits) {
  const Table xs({noise_column("x", 8000, 1)});
  const auto chance = [](double x) { return 1 / (1 + std::exp(1 - 1.5 * x)); };
  Random random(2);
  const Table table = with_column(xs, column_of("y", 8000, [&](int r) {
                                    return random.uniform() < chance(number_at(xs, "x", r));
                                  }));
  const Blend blend = blend_of(table, {[](double, double x) {
                                 return std::vector{0.0, 4.5 * x - 5};
                               }})
                          .blend;
  for (const double x : {-1.5, 0.0, 1.0, 2.0}) {
    const double raw = 1 / (1 + std::exp((5 - 4.5 * x) / blend.temperatures[0]));
    std::vector probabilities = {1 - raw, raw};
    blend.calibration.apply(probabilities);
    EXPECT_NEAR(probabilities[1], chance(x), 0.025) << x;
  }
}

}  // namespace
}  // namespace tabmlp
