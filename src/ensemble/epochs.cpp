#include "ensemble/epochs.h"

#include <algorithm>
#include <cmath>

namespace tabmlp {
namespace {

// A configuration is a partner only if its error is within this ratio of the best partner's.
constexpr double kPartnerRatio = 1.1;

// One configuration's out-of-fold estimates of each row's targets, [row][target]. For a
// classifier, that is the probability of the true class.
struct Estimates {
  Matrix<float> kept, last;  // Under the weights that early stopping kept, and the last ones.
};

void estimate(const MlpRun& run, const Encoded& encoded, std::span<const float> outputs,
              Matrix<float>& estimates) {
  const TargetTransform& target = encoded.target;
  const double temperature = run.calibrated_loss(outputs).temperature;
  std::vector<double> row(target.width());
  for (std::size_t i = 0; i < run.valid.size(); ++i) {
    std::ranges::fill(row, 0);
    target.add_estimate(&outputs[i * target.outputs()], temperature, 1, row.data());
    const float* actual = encoded.targets.values[run.valid[i]];
    const std::size_t first = target.is_classes() ? static_cast<std::size_t>(*actual) : 0;
    std::copy_n(&row[first], estimates.width, estimates[run.valid[i]]);
  }
}

// The error on a run's validation rows, if estimate(row, target) were the prediction.
template <class Estimate>
double error_of(const MlpRun& run, const Estimate& estimate) {
  const Targets& targets = *run.learner.targets;
  double sum = 0;
  for (const std::uint32_t row : run.valid) {
    for (std::size_t j = 0; j < targets.values.width; ++j) {
      const float actual = targets.values[row][j];
      if (!std::isnan(actual))
        sum += targets.weight_of(row) *
               run.learner.config.objective.deviance(actual, estimate(row, j));
    }
  }
  return sum;
}

// How much less error the last weights give on a run's validation rows than the kept ones, when
// either is blended half and half with the mean of the partners.
double gain_of_last(const MlpRun& run, const Estimates& own,
                    std::span<const Estimates* const> partners) {
  const auto blended_error = [&](const Matrix<float>& estimates) {
    return error_of(run, [&](std::uint32_t row, std::size_t target) {
      double sum = 0;
      for (const Estimates* partner : partners) sum += partner->kept[row][target];
      return (estimates[row][target] + sum / static_cast<double>(partners.size())) / 2;
    });
  };
  return blended_error(own.kept) - blended_error(own.last);
}

}  // namespace

void choose_epochs_together(MlpRuns& runs, const Dataset& dataset, ThreadPool& pool) {
  const std::vector<Fold>& folds = dataset.plan.folds;
  std::vector<Estimates> all(runs.size() / folds.size());
  if (all.size() < 2) return;

  pool.run(all.size(), [&](std::size_t index, int /*thread*/) {
    Estimates& own = all[index];
    own.kept = own.last = {dataset.labels.rows(), dataset.encoded().targets.values.width};
    for (const std::size_t fold : dataset.plan.validated_folds()) {
      const MlpRun& run = runs[index * folds.size() + fold];
      estimate(run, dataset.encoded(fold), run.stopping.best_outputs, own.kept);
      estimate(run, dataset.encoded(fold), run.stopping.outputs, own.last);
    }
  });

  // [run][configuration]: each configuration's error on the validation rows of each run.
  Matrix<double> errors(runs.size(), all.size());
  pool.run(errors.values.size(), [&](std::size_t task, int /*thread*/) {
    const Matrix<float>& kept = all[task % all.size()].kept;
    errors.values[task] = error_of(runs[task / all.size()],
                                   [&](std::uint32_t row, std::size_t j) { return kept[row][j]; });
  });
  // The partners too are chosen on the deciders' rows alone, so a run's own rows decide nothing.
  pool.run(runs.size(), [&](std::size_t index, int /*thread*/) {
    MlpRun& run = runs[index];
    const std::size_t own = index / folds.size();
    const std::vector<std::size_t>& deciders = folds[run.fold].deciders;
    std::vector<double> totals(all.size());
    for (const std::size_t decider : deciders) {
      for (std::size_t other = 0; other < all.size(); ++other)
        totals[other] += errors[index - run.fold + decider][other];
    }
    totals[own] = HUGE_VAL;
    std::vector<const Estimates*> partners;
    for (std::size_t other = 0; other < all.size(); ++other) {
      if (totals[other] <= kPartnerRatio * std::ranges::min(totals))
        partners.push_back(&all[other]);
    }
    double gain = 0;
    for (const std::size_t decider : deciders)
      gain += gain_of_last(runs[index - run.fold + decider], all[own], partners);
    if (gain > 0) run.keep_latest();
  });
}

}  // namespace tabmlp
