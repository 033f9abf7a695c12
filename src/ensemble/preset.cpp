#include "ensemble/preset.h"

#include "ensemble/member_configs.h"
#include "options/resolve.h"

namespace tabmlp {
namespace {

Loss usual_loss(const Options& options) {
  return options.task == "classification" ? Loss::cross_entropy : Loss::mse;
}

// The presets fast, default and best, which differ only in their members.
Preset tuned_preset(const Options& options) {
  const Loss loss = options.metric == "mae" ? Loss::mae : usual_loss(options);
  return {.encoding = {.embeddings = true,
                       .fewest_rows = kFewestRowsToStore,
                       .stems = true,
                       .sort_inputs = true},
          .target = {.objective = {loss}, .logarithm = options.metric == "rmsle", .clip = true},
          // Three refits regain some of what averaging over folds gives.
          .validation = {.always_folds = true,
                         .selects = true,
                         .repeats = options.preset == "fast" ? 1 : 5,
                         .refits = 3},
          .calibrate = loss == Loss::cross_entropy,
          .members = tuned_members};
}

Preset plain_preset(const Options& options, Loss loss, std::string_view overfitting_remedy) {
  const bool stops = options.patience || *options.restore_best || options.schedule == "plateau";
  return {.target = {.objective = make_objective(loss, options),
                     .logarithm = options.target_scaling == "log",
                     .standardise = traits_of(loss).link == Link::identity &&
                                    options.target_scaling != "none"},
          .validation = {.selects = stops && options.monitor != "training_loss"},
          .members =
              [](const Options& given, const Encoder& /*encoder*/) {
                return std::vector<MemberConfig>{{*given.preset, PlainMlpConfig{}}};
              },
          .hand_tuned = true,
          .overfitting_remedy = overfitting_remedy};
}

}  // namespace

Preset preset_of(const Options& options) {
  switch (family_of(options)) {
    case Family::tuned: break;
    case Family::plain:
      return plain_preset(
          options, options.loss ? from_name<Loss>(*options.loss) : usual_loss(options),
          "--patience 5 --restore-best, fewer --epochs, --dropout or --preset default");
    case Family::perceptron: return plain_preset(options, Loss::perceptron, "--preset default");
  }
  return tuned_preset(options);
}

}  // namespace tabmlp
