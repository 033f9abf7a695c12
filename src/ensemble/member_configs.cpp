#include "ensemble/member_configs.h"

#include <algorithm>
#include <array>

namespace tabmlp {
namespace {

// A blend gains from members that err differently, so the configurations differ in shape, in length
// and in which inputs they read. They were drawn at random, and then picked one by one for what
// each added to the blend for its cost. docs/benchmarks.md names the tables that chose them.

const MemberConfig kFast = {"fast", TunedMlpConfig{.hidden = {48, 48},
                                                   .epochs = 8.5,
                                                   .schedule = Schedule::ramp,
                                                   .learning_rate = 0.13,
                                                   .numeric_width = 2,
                                                   .generated = 5}};

const MemberConfig kWide = {"wide", TunedMlpConfig{.hidden = {160, 96},
                                                   .epochs = 14,
                                                   .learning_rate = 0.09,
                                                   .weight_decay = 0.014,
                                                   .numeric_width = 2,
                                                   .initial_frequency = 3,
                                                   .always_reads_text = true,
                                                   .generated = 16}};
const MemberConfig kDeep = {"deep", TunedMlpConfig{.hidden = {96, 96, 96},
                                                   .epochs = 32,
                                                   .batch_factor = 1,
                                                   .schedule = Schedule::ramp,
                                                   .weight_decay = 0.025,
                                                   .numeric_width = 4,
                                                   .initial_frequency = 4}};
const MemberConfig kStatistics = {"statistics", TunedMlpConfig{.hidden = {64, 64},
                                                               .epochs = 10,
                                                               .schedule = Schedule::ramp,
                                                               .learning_rate = 0.08,
                                                               .weight_decay = 0.01,
                                                               .initial_frequency = 1,
                                                               .embed_categories = false,
                                                               .target_encoding = true,
                                                               .screening = Evidence::weak}};
const MemberConfig kScreened = {"screened", TunedMlpConfig{.hidden = {128, 64},
                                                           .epochs = 13,
                                                           .batch_factor = 1,
                                                           .learning_rate = 0.13,
                                                           .dropout = 0.04,
                                                           .numeric_width = 4,
                                                           .initial_frequency = 3,
                                                           .generated = 16,
                                                           .screening = Evidence::strong}};
const MemberConfig kCautious = {"cautious", TunedMlpConfig{.hidden = {64, 64},
                                                           .epochs = 5,
                                                           .learning_rate = 0.08,
                                                           .dropout = 0.2,
                                                           .numeric_width = 2,
                                                           .embed_exact_values = true,
                                                           .generated = 6}};

// A linear model for text. Adam would take steps of the same size for a rare term as for a common
// one. The large epsilon keeps steps small where gradients are small.
const MemberConfig kLinear = {"linear", TunedMlpConfig{.epochs = 16,
                                                       .weight_decay = 0.018,
                                                       .epsilon = 3e-3,
                                                       .text_learning_rate = 3,
                                                       .always_reads_text = true}};

// The large networks take most of the time, so they are the ones that may be dropped early.
constexpr double kDropRatio = 1.3;
const std::vector<MemberConfig> kOnlyInBest = {
    {"large wide", TunedMlpConfig{.hidden = {256, 256},
                                  .epochs = 36,
                                  .dropout = 0.1,
                                  .numeric_width = 6,
                                  .initial_frequency = 10,
                                  .generated = 6,
                                  .drop_ratio = kDropRatio}},
    {"deep statistics", TunedMlpConfig{.hidden = {48, 48, 48, 48},
                                       .epochs = 20,
                                       .schedule = Schedule::ramp,
                                       .weight_decay = 0.028,
                                       .numeric_width = 4,
                                       .initial_frequency = 6,
                                       .embed_categories = false,
                                       .target_encoding = true,
                                       .generated = 16}},
    {"large deep", TunedMlpConfig{.hidden = {224, 224, 224},
                                  .epochs = 44,
                                  .batch_factor = 1,
                                  .learning_rate = 0.07,
                                  .dropout = 0.05,
                                  .initial_frequency = 3,
                                  .generated = 16,
                                  .drop_ratio = kDropRatio}},
    {"six layers", TunedMlpConfig{.hidden = {64, 64, 64, 64, 64, 64},
                                  .epochs = 90,
                                  .batch_factor = 1,
                                  .schedule = Schedule::ramp,
                                  .weight_decay = 0.04,
                                  .initial_frequency = 3,
                                  .generated = 6,
                                  .drop_ratio = kDropRatio}},
    {"smooth", TunedMlpConfig{.hidden = {128, 64},
                              .epochs = 13,
                              .schedule = Schedule::ramp,
                              .learning_rate = 0.06,
                              .dropout = 0.04,
                              .numeric_width = 2,
                              .generated = 16}},
    {"shallow", TunedMlpConfig{.hidden = {64},
                               .epochs = 11,
                               .schedule = Schedule::ramp,
                               .learning_rate = 0.06,
                               .numeric_width = 2,
                               .generated = 16,
                               .screening = Evidence::weak}},
    {"long", TunedMlpConfig{.hidden = {128, 128, 128, 128},
                            .epochs = 80,
                            .batch_factor = 1,
                            .schedule = Schedule::ramp,
                            .weight_decay = 0.03,
                            .numeric_width = 6,
                            .initial_frequency = 6,
                            .drop_ratio = kDropRatio}},
    {"small", TunedMlpConfig{.hidden = {32, 32},
                             .epochs = 12,
                             .learning_rate = 0.065,
                             .weight_decay = 0.008,
                             .numeric_width = 2,
                             .generated = 6,
                             .screening = Evidence::strong}},
    {"relu", TunedMlpConfig{.hidden = {160, 160, 160},
                            .activation = Activation::relu,
                            .epochs = 50,
                            .batch_factor = 1,
                            .learning_rate = 0.06,
                            .dropout = 0.15,
                            .initial_frequency = 1,
                            .generated = 16,
                            .screening = Evidence::weak,
                            .drop_ratio = kDropRatio}},
};

// From this many inputs on, a linear model of a few of them may do better than one of all.
constexpr int kInputsToSelectFrom = 40;

void add_linear_members(std::vector<MemberConfig>& configs, const Options& options,
                        const Encoder& encoder) {
  if (options.task == "classification") {
    if (!encoder.texts.empty() && !encoder.matrix && encoder.shape().sparse > 0)
      configs.push_back({"naive Bayes", NaiveBayesConfig{}});
    return;
  }
  const int inputs = encoder.shape().dense;
  const int most = options.preset == "fast" ? kInputsToSelectFrom : kMostRidgeInputs;
  if (inputs > 0 && inputs <= most) configs.push_back({"ridge", RidgeConfig{}});
  if (inputs > kInputsToSelectFrom)
    configs.push_back({"sparse ridge", RidgeConfig{.selects_inputs = true}});
}

std::vector<MemberConfig> list_networks(const Options& options, const InputShape& shape) {
  const bool has_text = shape.sparse > 0;
  std::vector<MemberConfig> configs;
  if (has_text) configs.push_back(kLinear);
  // On text alone, larger networks only learn the training rows by heart sooner.
  if (shape.dense == 0 && shape.level_columns.empty()) {
    configs.push_back(kCautious);
  } else if (options.preset == "fast") {
    configs.push_back(kFast);
  } else {
    configs.insert(configs.end(), {kWide, kStatistics, kCautious, kScreened, kDeep});
    if (options.preset == "best")
      configs.insert(configs.end(), kOnlyInBest.begin(), kOnlyInBest.end());
  }
  return configs;
}

}  // namespace

std::vector<MemberConfig> tuned_members(const Options& options, const Encoder& encoder) {
  std::vector<MemberConfig> configs = list_networks(options, encoder.shape());
  // The user's own layers, activation and dropout apply to every network.
  for (MemberConfig& config : configs) {
    auto& mlp = std::get<TunedMlpConfig>(config.kind);
    mlp.hidden = options.hidden.value_or(mlp.hidden);
    mlp.dropout = options.dropout.value_or(mlp.dropout);
    if (options.activation) mlp.activation = from_name<Activation>(*options.activation);
  }
  add_linear_members(configs, options, encoder);
  return configs;
}

}  // namespace tabmlp
