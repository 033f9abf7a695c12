#include "ensemble/budget.h"

#include <algorithm>

#include "ensemble/mlp_run.h"
#include "options/resolve.h"

namespace tabmlp {
namespace {

// A cautious figure for one core, used only to choose what fits in a time limit.
constexpr double kFlopsPerSecond = 4e10;

// More copies would make the model larger and slower, and hardly better.
constexpr int kMostCopies = 4;

bool is_network(const MemberConfig& config) {
  return std::visit([]<class Config>(const Config&) { return NetworkConfig<Config>; }, config.kind);
}

// Adds as many further copies of the networks as `flops` allow. Each copy has its own seeds.
std::vector<MemberConfig> with_copies(const Dataset& dataset, const MlpRuns& runs, double flops) {
  double cost = 0;
  for (const MlpRun& run : runs)
    cost += run.learner.flops_per_step() * static_cast<double>(run.learner.state.total_steps);
  std::vector<MemberConfig> configs = dataset.configs;
  for (int copy = 2; copy <= kMostCopies && copy * cost <= flops; ++copy) {
    for (const MemberConfig& config : dataset.configs) {
      if (is_network(config))
        configs.push_back({fmt::format("{} {}", config.name, copy), config.kind});
    }
  }
  return configs;
}

}  // namespace

// A configuration is kept if it can have half its schedule, or ten epochs.
std::vector<MemberConfig> fit_to_time_limit(const Dataset& dataset, double seconds, int cores,
                                            const Context& context) {
  const Options& options = dataset.options;
  std::vector<MemberConfig> configs = dataset.configs;
  if (dataset.preset.hand_tuned || options.preset == "fast") return configs;

  const MlpRuns runs = describe_runs(dataset, configs);
  double flops = seconds * cores * kFlopsPerSecond;
  for (const MlpRun& run : runs) {
    const Learner& learner = run.learner;
    flops -=
        learner.flops_per_step() * static_cast<double>(std::min(learner.state.total_steps / 2,
                                                                10 * learner.steps_per_epoch()));
    if (flops >= 0) continue;
    if (run.configuration == 0) {
      context.notice("the time limit leaves room only for the fast preset's networks");
      return dataset.preset.members(merge(options, {.preset = "fast"}), dataset.encoded().encoder);
    }
    // Members that are not networks cost almost nothing, so they stay.
    const auto later = configs.begin() + static_cast<std::ptrdiff_t>(run.configuration);
    configs.erase(std::remove_if(later, configs.end(), is_network), configs.end());
    context.notice(fmt::format("the time limit leaves room for {} of the {} settings",
                               configs.size(), dataset.configs.size()));
    return configs;
  }
  if (options.preset != "best") return configs;
  // This goes by one core and the whole limit, so that the members are the same at any number of
  // threads, and when a run resumes.
  return with_copies(dataset, runs, options.time_limit.value() * kFlopsPerSecond);
}

}  // namespace tabmlp
