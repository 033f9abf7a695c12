// Training against PyTorch and scikit-learn, through the fixture that make_pytorch.py writes.

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "options/recipe.h"
#include "support/runs.h"
#include "support/scratch.h"

namespace tabmlp {
namespace {

// The fixture's order: each layer's weights, with one-hot inputs after dense ones, then its biases.
std::vector<std::size_t> fixture_order(const Network& network) {
  const Layout layout(network);
  std::vector<Block> blocks(layout.blocks.begin() + Layout::index(Part::weight),
                            layout.blocks.end());
  blocks.insert(blocks.begin() + 1, layout(Part::sparse));
  std::vector<std::size_t> order;
  for (const Block& block : blocks) {
    for (std::size_t i = 0; i < block.count(); ++i)
      order.push_back(block.at(i / block.columns) + i % block.columns);
  }
  return order;
}

Options options_of(const nlohmann::json& fixture) {
  std::string recipe = "scaling = 'none'\nshuffle = false\nholdout = 0\n";
  for (const auto& [key, value] : fixture.items()) recipe += key + " = " + value.dump() + "\n";
  Options options = parse_recipe(recipe, "the fixture");
  for (const std::string name : {"y", "y2", "two", "three", "weight"}) {
    if (std::ranges::count(options.target, name) == 0 && options.weight != name)
      options.ignore.push_back(name);
  }
  return options;
}

TEST(Training, FollowsPyTorchAndScikitLearnStepByStep) {
  const auto fixture =
      nlohmann::json::parse(read_file(TABMLP_SOURCE_DIR "/tests/fixtures/pytorch.json"));
  const Table table = read_table(Scratch().write("table.csv", fixture["table"].get<std::string>()));
  ASSERT_EQ(fixture["cases"].size(), 32);
  for (const auto& expected : fixture["cases"]) {
    SCOPED_TRACE(expected["options"].dump());
    PlannedRuns planned(table, options_of(expected["options"]));
    MlpRun& run = planned.runs[0];
    const std::vector<std::size_t> order = fixture_order(run.learner.network);
    ASSERT_EQ(order.size(), expected["final"].size());
    for (std::size_t i = 0; expected.contains("initial") && i < order.size(); ++i) {
      run.learner.state.weights[order[i]] = expected["initial"][i];
    }

    train_runs(planned.runs, planned.dataset, {}, std::nullopt, planned.pool, {});
    const EarlyStopping& stopping = run.stopping;
    ASSERT_EQ(stopping.points.size(), expected.value("epochs", 20));
    for (std::size_t step = 0; expected.contains("losses") && step < 20; ++step) {
      EXPECT_NEAR(stopping.points[step].training_loss, expected["losses"][step], 2e-5);
    }
    for (std::size_t i = 0; i < order.size(); ++i) {
      EXPECT_NEAR(stopping.best_weights[order[i]], expected["final"][i], 2e-5);
    }
  }
}

}  // namespace
}  // namespace tabmlp
