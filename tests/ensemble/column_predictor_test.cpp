#include "ensemble/column_predictor.h"

#include <gmock/gmock.h>

#include "ensemble/parts.h"
#include "support/tables.h"

namespace tabmlp {
namespace {

// It has text, two categories to embed and to encode in pairs, a date, a product and a trend.
Table varied_table() {
  constexpr int kRows = 300;
  Table table = sample_table(kRows);
  const std::array<std::string, 3> notes = {"a fine old house with a view",
                                            "small dark flat by the road",
                                            "new house with a fine garden"};
  table = with_column(table, column_of("note", kRows, [&](int row) { return notes.at(row % 3); }));
  table = with_column(table, column_of("agent", kRows, [](int row) {
                        return "agent " + std::to_string(row % 11);
                      }));
  table = with_column(table, column_of("sold", kRows, [](int row) {
                        return "2020-01-" + std::to_string(10 + row % 19);
                      }));
  table = with_column(table, column_of("years", kRows, [](int row) { return 1 + row % 4; }));
  return with_column(table, column_of("y", kRows, [&](int row) {
                       return number_at(table, "size", row) * (1 + row % 4) + 40 * (row % 3) +
                              9 * (row % 11);
                     }));
}

TEST(ColumnPredictor, EqualsPredictingFromScratch) {
  const Table table = varied_table();
  for (const char* options :
       {"epochs = 3", "preset = 'fast'; exposure = 'years'",
        "preset = 'plain'; epochs = 3; folds = 2", "preset = 'plain'; hidden = []"}) {
    const Model model = train(table, recipe(std::string("text = 'note'; ") + options));
    const ModelParts& parts = model.parts();
    const auto columns =
        read_values(table, parts.schema, parts.schema.with_role(Role::feature), 1, {});
    ThreadPool pool(1);
    const FirstLayers base(parts.encoder, parts, columns, pool);
    ColumnPredictor predictor(base);
    for (int source = 0; source < std::ssize(columns); ++source) {
      Values& column = predictor.choose(source);
      std::ranges::reverse(column.codes);
      std::ranges::reverse(column.numbers);
      if (!column.numbers.empty()) column.numbers[0] *= 3;
      std::vector<Values> changed = columns;
      changed[source] = column;
      Inputs inputs;
      parts.encoder.append(changed, inputs, pool);
      EXPECT_THAT(predictor.predict(),
                  testing::Pointwise(testing::DoubleNear(0.01),
                                     parts.predict(inputs, all_rows(inputs.rows), pool, {})))
          << options << ", " << source;
    }
  }
}

}  // namespace
}  // namespace tabmlp
