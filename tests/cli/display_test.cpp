#include "cli/progress.h"
#include "cli/reference.h"
#include "cli/text.h"
#include "support/scratch.h"

namespace tabmlp::cli {
namespace {

TEST(Display, OptionsPageIsCurrent) {
  const std::string path = TABMLP_SOURCE_DIR "/docs/options.md";
  if (std::getenv("TABMLP_UPDATE_DOCS") != nullptr) write_file(path, options_page());
  EXPECT_TRUE(read_file(path) == options_page())
      << "docs/options.md is stale; run TABMLP_UPDATE_DOCS=1 build/tests/test_cli";
}

TEST(Display, ColumnsLineUpByWidthOnScreenAndEscapeControls) {
  EXPECT_EQ(aligned({{"好吃", "1"}, {"\x1b", "22"}, {"é", ""}}, "<>"),
            "  好吃   1\n  \\x1b  22\n  é\n");
}

TEST(Display, TheBarShowsScoresTimeLeftAndCurvesAsFarAsTheyFit) {
  ProgressView view;
  view.update({0.25, "rmse", 1, {.training_loss = 8, .validation_metric = 3}}, 1);
  view.update({0.50, "rmse", 2, {.training_loss = 4, .validation_metric = 3.5}}, 3);
  EXPECT_EQ(view.bar(80), "█████░░░░░  50%  4.0 s left  valid rmse 3.5 ▁█  loss 4 █▁");
  EXPECT_EQ(view.bar(30), "█████░░░░░  50%  4.0 s left");
  EXPECT_EQ(view.line(), " 50%  4.0 s left  loss 4  valid rmse 3.5");
}

}  // namespace
}  // namespace tabmlp::cli
