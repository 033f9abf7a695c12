#include "ensemble/ridge.h"

#include <fmt/core.h>
#include <gmock/gmock.h>

#include "support/tables.h"
#include "tabmlp/row_predictor.h"

namespace tabmlp {
namespace {

using testing::FloatNear;
using testing::Pointwise;

TEST(Ridge, RecoversExactLawsDespiteMissingTargetsAndWeightlessRows) {
  Random random(1);
  Inputs inputs{.rows = 50, .dense = {50, 3}, .positions = {}, .levels = {}, .sparse = {}};
  Targets targets{{50, 2}, std::vector<float>(50, 1)};
  for (std::size_t row = 0; row < 50; ++row) {
    float* x = inputs.dense[row];
    std::generate_n(x, 3, [&] { return static_cast<float>(3 + random.normal()); });
    targets.values[row][0] = 2 * x[0] - x[2] + 5;
    targets.values[row][1] = row % 3 == 0 ? NAN : x[1] / 2;
  }
  targets.values[7][0] = 1000;
  targets.weights[7] = 0;
  const Ridge ridge = fit_member({}, {&inputs}, targets, all_rows(50));
  EXPECT_THAT(ridge.coefficients,
              Pointwise(FloatNear(1e-3), std::vector<float>{2, 0, -1, 0, 0.5, 0}));
  EXPECT_THAT(ridge.intercepts, Pointwise(FloatNear(1e-3), std::vector<float>{5, 0}));
}

TEST(Ridge, EarnsAPlaceOnASmallLinearTableAndSurvivesSaving) {
  std::vector<Column> columns;
  for (int j = 0; j < 20; ++j) columns.push_back(noise_column(fmt::format("x{}", j), 100, j));
  const Table xs(columns);
  const Table table = with_column(xs, column_of("y", 100, [&](int r) {
                                    double sum = 0;
                                    for (const Column& column : columns)
                                      sum += number_at(xs, column.name(), r);
                                    return sum;
                                  }));
  const Model model = Model::from_bytes(
      train(table, recipe("preset = 'best'; hidden = [8]; epochs = 20")).to_bytes());
  EXPECT_EQ(model.settings().back().name, "ridge");
  EXPECT_GT(model.settings().back().share, 0.5);
  RowPredictor row(model);
  for (const Column& column : columns)
    row.set(row.column(column.name()), number_at(xs, column.name(), 0));
  EXPECT_NEAR(row.predict()[0], model.predict(table).values[0], 1e-5);
}

}  // namespace
}  // namespace tabmlp
