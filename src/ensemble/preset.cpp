#include "ensemble/preset.h"

#include "ensemble/member_configs.h"
#include "options/registry.h"
#include "options/resolve.h"

namespace tabmlp {
namespace {

Loss usual_loss(const Options& options) {
  return options.task == "classification" ? Loss::cross_entropy : Loss::mse;
}

// The presets fast, default and best, which differ only in their members.
Preset tuned_preset(const Options& options) {
  const Loss loss = options.loss              ? from_name<Loss>(*options.loss)
                    : options.metric == "mae" ? Loss::mae
                                              : usual_loss(options);
  const LossTraits traits = traits_of(loss);
  const bool log_link = traits.link == Link::log;
  const bool robust = loss == Loss::mae || loss == Loss::huber || loss == Loss::pinball;
  return {.encoding = {.embeddings = true,
                       .fewest_rows = kFewestRowsToStore,
                       .stems = true,
                       .sort_inputs = true},
          .target = {.objective = make_objective(loss, options),
                     .logarithm = options.metric == "rmsle" && !log_link,
                     .scaling = log_link ? TargetScaling::mean
                                : robust ? TargetScaling::robust
                                         : TargetScaling::standard,
                     .clip = true},
          // Three refits regain some of what averaging over folds gives.
          .validation = {.always_folds = true,
                         .selects = true,
                         .repeats = options.preset == "fast" ? 1 : 5,
                         .refits = 3},
          .calibrate = loss == Loss::cross_entropy,
          .quick = options.preset == "fast",
          .matches_totals = log_link,
          .metric = traits.reports_deviance ? Metric::deviance
                    : robust                ? Metric::mae
                                            : from_name<Metric>(traits.default_metric),
          .members = tuned_members};
}

Preset plain_preset(const Options& options, Loss loss, std::string_view overfitting_remedy) {
  const bool stops = options.patience || *options.restore_best || options.schedule == "plateau";
  // Counts stay as they are, as in PyTorch and scikit-learn. Amounts may be of any size.
  const bool raw = loss == Loss::poisson || options.target_scaling == "none";
  const bool log_link = traits_of(loss).link == Link::log;
  return {.target = {.objective = make_objective(loss, options),
                     .logarithm = options.target_scaling == "log",
                     .scaling = raw        ? TargetScaling::none
                                : log_link ? TargetScaling::mean
                                           : TargetScaling::standard},
          .validation = {.selects = stops && options.monitor != "training_loss"},
          .metric = from_name<Metric>(traits_of(loss).default_metric),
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

Options goal_options(const Options& options) {
  Options goal{.exposure = options.exposure, .seed = options.seed};
  for (const OptionInfo& info : all_options()) {
    if (info.group == OptionGroup::goal || info.group == OptionGroup::text)
      info.copy(options, goal);
  }
  if (!options.loss || !traits_of(from_name<Loss>(*options.loss)).reports_deviance) return goal;
  return merge(
      goal,
      {.loss = options.loss, .quantile = options.quantile, .tweedie_power = options.tweedie_power});
}

}  // namespace tabmlp
