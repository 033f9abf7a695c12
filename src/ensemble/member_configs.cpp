#include "ensemble/member_configs.h"

namespace tabmlp {
namespace {

// A blend gains from members that err differently, so the configurations differ in what they are
// good at: smooth functions, fine detail, small noisy tables, categories of many levels, and text.

const MemberConfig kFast = {
    "fast",
    TunedMlpConfig{
        .hidden = {48, 48}, .epochs = 9, .schedule = Schedule::ramp, .learning_rate = 0.13}};

const MemberConfig kDetailed = {"detailed", TunedMlpConfig{.hidden = {128, 128},
                                                           .epochs = 24,
                                                           .batch_factor = 1,
                                                           .weight_decay = 0.01,
                                                           .initial_frequency = 3}};
const MemberConfig kDeep = {"deep", TunedMlpConfig{.hidden = {96, 96, 96},
                                                   .epochs = 18,
                                                   .schedule = Schedule::ramp,
                                                   .dropout = 0.03,
                                                   .initial_frequency = 1}};
const MemberConfig kCautious = {
    "cautious",
    TunedMlpConfig{.hidden = {64, 64}, .epochs = 10, .dropout = 0.2, .embed_exact_values = true}};
const MemberConfig kStatistics = {"statistics", TunedMlpConfig{.hidden = {64, 64},
                                                               .epochs = 8,
                                                               .dropout = 0.1,
                                                               .embed_categories = false,
                                                               .target_encoding = true}};

// A linear model for text. Adam would take steps of the same size for a rare term as for a common
// one. The large epsilon keeps steps small where gradients are small.
const MemberConfig kLinear = {
    "linear",
    TunedMlpConfig{.epochs = 16, .weight_decay = 0.018, .epsilon = 3e-3, .text_learning_rate = 3}};

const std::vector<MemberConfig> kOnlyInBest = {
    {"large deep",
     TunedMlpConfig{.hidden = {160, 160, 160}, .epochs = 36, .batch_factor = 1, .dropout = 0.08}},
    {"large detailed", TunedMlpConfig{.hidden = {160, 160},
                                      .epochs = 40,
                                      .batch_factor = 1,
                                      .schedule = Schedule::ramp,
                                      .weight_decay = 0.01,
                                      .dropout = 0.02,
                                      .initial_frequency = 5}},
    {"selu", TunedMlpConfig{.hidden = {128, 128},
                            .activation = Activation::selu,
                            .epochs = 16,
                            .learning_rate = 0.05,
                            .dropout = 0.3,
                            .embed_exact_values = true}},
};
const MemberConfig kLargeStatistics = {"large statistics", TunedMlpConfig{.hidden = {128, 128},
                                                                          .epochs = 14,
                                                                          .dropout = 0.1,
                                                                          .initial_frequency = 3,
                                                                          .embed_categories = false,
                                                                          .target_encoding = true}};

// The cost of ridge regression grows with the cube of its inputs.
constexpr int kMostRidgeInputs = 500;

std::vector<MemberConfig> list_members(const Options& options, const InputShape& shape) {
  const bool has_text = shape.sparse > 0;
  const bool has_levels = !shape.level_columns.empty();
  std::vector<MemberConfig> configs;
  if (has_text) configs.push_back(kLinear);
  // On text alone, larger networks only learn the training rows by heart sooner.
  if (options.preset == "fast" || (shape.dense == 0 && !has_levels)) {
    configs.push_back(has_text ? kCautious : kFast);
    return configs;
  }
  configs.insert(configs.end(), {kDetailed, kCautious});
  if (has_levels) configs.push_back(kStatistics);
  configs.push_back(kDeep);
  if (options.preset != "best") return configs;
  configs.insert(configs.end(), kOnlyInBest.begin(), kOnlyInBest.end());
  if (has_levels) configs.push_back(kLargeStatistics);
  if (options.task == "regression" && shape.dense > 0 && shape.dense <= kMostRidgeInputs)
    configs.push_back({"ridge", RidgeConfig{}});
  return configs;
}

}  // namespace

std::vector<MemberConfig> tuned_members(const Options& options, const InputShape& shape) {
  std::vector<MemberConfig> configs = list_members(options, shape);
  // The user's own layers, activation and dropout apply to every network.
  for (MemberConfig& config : configs) {
    auto* mlp = std::get_if<TunedMlpConfig>(&config.kind);
    if (mlp == nullptr) continue;
    mlp->hidden = options.hidden.value_or(mlp->hidden);
    mlp->dropout = options.dropout.value_or(mlp->dropout);
    if (options.activation) mlp->activation = from_name<Activation>(*options.activation);
  }
  return configs;
}

}  // namespace tabmlp
