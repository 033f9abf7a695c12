#include "ensemble/member_configs.h"

namespace tabmlp {
namespace {

// A blend gains from members that err differently, so the settings differ in what they are good at:
// smooth functions, fine detail, small noisy tables, categories of many levels, and text.

const MemberConfig kFast = {.name = "fast",
                            .hidden = {48, 48},
                            .epochs = 9,
                            .schedule = Schedule::ramp,
                            .learning_rate = 0.13};

const MemberConfig kDetailed = {.name = "detailed",
                                .hidden = {128, 128},
                                .epochs = 24,
                                .batch_share = 1,
                                .weight_decay = 0.01,
                                .initial_frequency = 3};
const MemberConfig kDeep = {.name = "deep",
                            .hidden = {96, 96, 96},
                            .epochs = 18,
                            .schedule = Schedule::ramp,
                            .dropout = 0.03,
                            .initial_frequency = 1};
const MemberConfig kCautious = {.name = "cautious",
                                .hidden = {64, 64},
                                .epochs = 10,
                                .dropout = 0.2,
                                .embed_exact_values = true};
const MemberConfig kStatistics = {.name = "statistics",
                                  .hidden = {64, 64},
                                  .epochs = 8,
                                  .dropout = 0.1,
                                  .embed_categories = false,
                                  .target_statistics = true};

// The large epsilon makes a rare term's steps as small as its evidence, which Adam's would not be.
const MemberConfig kLinear = {
    .name = "linear", .epochs = 16, .weight_decay = 0.018, .epsilon = 3e-3, .text_rate = 3};

const std::vector<MemberConfig> kOnlyInBest = {
    {.name = "large deep",
     .hidden = {160, 160, 160},
     .epochs = 36,
     .batch_share = 1,
     .dropout = 0.08},
    {.name = "large detailed",
     .hidden = {160, 160},
     .epochs = 40,
     .batch_share = 1,
     .schedule = Schedule::ramp,
     .weight_decay = 0.01,
     .dropout = 0.02,
     .initial_frequency = 5},
    {.name = "selu",
     .hidden = {128, 128},
     .activation = Activation::selu,
     .epochs = 16,
     .learning_rate = 0.05,
     .dropout = 0.3,
     .embed_exact_values = true},
};
const MemberConfig kLargeStatistics = {.name = "large statistics",
                                       .hidden = {128, 128},
                                       .epochs = 14,
                                       .dropout = 0.1,
                                       .initial_frequency = 3,
                                       .embed_categories = false,
                                       .target_statistics = true};

}  // namespace

std::vector<MemberConfig> choose_settings(const std::string& preset, const InputShape& shape) {
  const bool has_text = shape.sparse > 0;
  const bool has_levels = !shape.level_columns.empty();
  std::vector<MemberConfig> settings;
  if (has_text) settings.push_back(kLinear);
  // On text alone, larger networks only learn the training rows by heart sooner.
  if (preset == "fast" || (shape.dense == 0 && !has_levels)) {
    settings.push_back(has_text ? kCautious : kFast);
    return settings;
  }
  settings.insert(settings.end(), {kDetailed, kCautious});
  if (has_levels) settings.push_back(kStatistics);
  settings.push_back(kDeep);
  if (preset != "best") return settings;
  settings.insert(settings.end(), kOnlyInBest.begin(), kOnlyInBest.end());
  if (has_levels) settings.push_back(kLargeStatistics);
  return settings;
}

}  // namespace tabmlp
