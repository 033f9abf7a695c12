#include "ensemble/plan.h"

#include <cmath>
#include <numeric>

#include "base/fail.h"
#include "base/random.h"

namespace tabmlp {

void Plan::add_setting(const std::string& name, const Dataset& dataset) {
  for (std::size_t split = 0; split < dataset.splits.size(); ++split) {
    candidates.push_back({.setting = name, .split = split, .checks = {}});
    Learner& learner = learners.emplace_back();
    learner.seed = derive_seed(dataset.splitter.seed, learners.size());
    learner.features.shared = &dataset.encoded(split).inputs;
    learner.targets = &dataset.encoded(split).targets;
    learner.rows = dataset.splits[split].train;
    learner.cursor.all_rows =
        std::llround(dataset.sample_ratio.value_or(0) * static_cast<double>(learner.rows.size()));
    learner.network.outputs = dataset.target.outputs();
    learner.config.objective.loss = dataset.target.loss;
  }
}

void Plan::check_size(double available) const {
  double floats = 0;
  for (const Learner& learner : learners) {
    const Network& network = learner.network;
    const std::size_t parameters = Layout(network).size;
    if (parameters > kMaxParameters) {
      fail(
          "the network has {} parameters and the limit is {}; use fewer or narrower --hidden "
          "layers, or --ignore columns of very many levels",
          parameters, kMaxParameters);
    }
    // Weights, their transposes, two moments and the best weights; three values a unit and row.
    const double units = std::accumulate(network.hidden.begin(), network.hidden.end(),
                                         static_cast<double>(network.inputs() + network.outputs));
    floats +=
        5 * static_cast<double>(parameters) + 3 * units * static_cast<double>(learner.batch_rows());
    // Target statistics are the member's own inputs, for every row of the table.
    floats += static_cast<double>(learner.features.shared->rows) * network.target_encoded;
  }
  const double bytes = floats * sizeof(float);
  if (bytes > available) {
    fail(
        "training would need {:.1f} GB of memory and there are {:.1f}; use a smaller "
        "--batch-size, narrower --hidden layers, fewer --folds or --preset fast",
        bytes / 1e9, available / 1e9);
  }
}

}  // namespace tabmlp
