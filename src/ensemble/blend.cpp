#include "ensemble/blend.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/statistics.h"
#include "ensemble/calibration_fit.h"
#include "mlp/cpu/mlp.h"
#include "options/resolve.h"

namespace tabmlp {
namespace {

// Losses are tabulated at temperatures from 1/2 to 8, so that any set of folds can be fitted.
constexpr int kTemperatures = 13;
double temperature_at(double step) { return std::exp2(step / 3 - 1); }

constexpr std::size_t kMostRowsPerFold = 20'000;           // for choosing shares
constexpr std::size_t kMostProbabilitiesPerFold = 40'000;  // for fitting the calibration

using Folds = std::span<const std::size_t>;  // places among the problem's splits
using Outputs = std::vector<float> EarlyStopping::*;

class Blender {
 public:
  Blender(const Dataset& dataset, std::span<const EarlyStopping> stoppings, Outputs outputs,
          ThreadPool& pool)
      : dataset_(dataset),
        stoppings_(stoppings),
        outputs_(outputs),
        splits_(dataset.splits.size()),
        settings_(stoppings.size() / splits_),
        losses_(stoppings.size()) {
    if (!calibrates()) return;
    pool.run(stoppings.size(), [&](std::size_t index, int /*thread*/) {
      const Rows& valid = dataset.splits[index % splits_].valid;
      for (int step = 0; !valid.empty() && step < kTemperatures; ++step) {
        const double loss = cpu::mean_loss(
            {dataset.target.loss}, (stoppings[index].*outputs).data(), dataset.target.outputs(),
            valid, dataset.encoded(index % splits_).targets, temperature_at(step));
        if (!std::isnan(loss)) losses_[index][step] = loss * static_cast<double>(valid.size());
      }
    });
  }

  [[nodiscard]] bool calibrates() const {
    return dataset_.target.is_classes() && family_of(dataset_.options) == Family::tuned;
  }

  // Chooses on the valid rows of these folds. With none, all settings count the same.
  [[nodiscard]] Blend fit(Folds folds) const {
    Blend blend;
    for (std::size_t setting = 0; setting < settings_; ++setting) {
      blend.temperatures.push_back(fit_temperature(setting, folds));
    }
    blend.shares = settings_ == 1 ? std::vector{1.0} : fit_shares(blend.temperatures, folds);
    if (calibrates()) blend.calibration = calibration_of(blend, folds);
    return blend;
  }

  // Of all of a split's valid rows, [row][width].
  [[nodiscard]] std::vector<double> estimate(const Blend& blend, std::size_t split) const {
    Matrix<double> estimates(dataset_.splits[split].valid.size(), dataset_.target.width());
    for (std::size_t row = 0; row < dataset_.splits[split].valid.size(); ++row) {
      add_estimate(blend, split, row, estimates[row]);
    }
    blend.calibration.apply(estimates.values);
    return std::move(estimates.values);
  }

 private:
  void add_estimate(const Blend& blend, std::size_t split, std::size_t row,
                    double* estimate) const {
    for (std::size_t setting = 0; setting < settings_; ++setting) {
      if (blend.shares[setting] == 0) continue;
      dataset_.encoded(split).target.add_estimate(outputs_of(setting, split, row),
                                                  blend.temperatures[setting],
                                                  blend.shares[setting], estimate);
    }
  }

  // A large fold is thinned class by class, so that a rare class keeps all its rows. A row that is
  // kept takes the weight of those that it stands for.
  [[nodiscard]] Calibration calibration_of(const Blend& blend, Folds folds) const {
    const std::size_t classes = dataset_.target.width();
    const std::size_t quota = 1 + kMostProbabilitiesPerFold / (classes * classes);
    Matrix<float> probabilities(0, classes);
    std::vector<std::int32_t> labels;
    std::vector<float> weights;
    std::vector<double> estimate(classes);
    for (const std::size_t split : folds) {
      const Rows& valid = dataset_.splits[split].valid;
      const Targets& targets = dataset_.encoded(split).targets;
      std::vector<Rows> by_class(classes);
      for (std::uint32_t row = 0; row < valid.size(); ++row) {
        by_class[static_cast<std::size_t>(*targets.values[valid[row]])].push_back(row);
      }
      for (std::size_t k = 0; k < classes; ++k) {
        const Rows kept = sample_rows(by_class[k], quota);
        for (const std::uint32_t row : kept) {
          std::ranges::fill(estimate, 0);
          add_estimate(blend, split, row, estimate.data());
          probabilities.values.insert(probabilities.values.end(), estimate.begin(), estimate.end());
          labels.push_back(static_cast<std::int32_t>(k));
          weights.push_back(targets.weight_of(valid[row]) * static_cast<float>(by_class[k].size()) /
                            static_cast<float>(kept.size()));
        }
      }
    }
    return fit_calibration(probabilities, labels, weights);
  }

  [[nodiscard]] const float* outputs_of(std::size_t setting, std::size_t split,
                                        std::size_t row) const {
    return &(stoppings_[setting * splits_ + split].*outputs_)[row * dataset_.target.outputs()];
  }

  // The lowest point of a parabola through the best tabulated loss and its neighbours.
  [[nodiscard]] double fit_temperature(std::size_t setting, Folds folds) const {
    std::array<double, kTemperatures> losses{};
    for (const std::size_t split : folds) {
      for (int step = 0; step < kTemperatures; ++step) {
        losses[step] += losses_[setting * splits_ + split][step];
      }
    }
    if (losses.back() == 0) return 1;
    const auto best = static_cast<int>(std::ranges::min_element(losses) - losses.begin());
    if (best == 0 || best == kTemperatures - 1) return temperature_at(best);
    const double left = losses[best - 1] - losses[best];
    const double right = losses[best + 1] - losses[best];
    return temperature_at(best + (left - right) / (2 * (left + right)));
  }

  // What a blend's error depends on, [term][setting]: the true class's probability, or a residual.
  struct Terms {
    Matrix<float> values;
    std::vector<float> weights;
  };
  [[nodiscard]] Terms terms(std::span<const double> temperatures, Folds folds) const {
    Terms terms{{0, settings_}, {}};
    Matrix<double> estimates(settings_, dataset_.target.width());
    for (const std::size_t split : folds) {
      const TargetTransform& target = dataset_.encoded(split).target;
      const Targets& targets = dataset_.encoded(split).targets;
      const Rows& valid = dataset_.splits[split].valid;
      const std::size_t stride = 1 + valid.size() / kMostRowsPerFold;
      for (std::size_t row = 0; row < valid.size(); row += stride) {
        std::ranges::fill(estimates.values, 0);
        for (std::size_t setting = 0; setting < settings_; ++setting) {
          target.add_estimate(outputs_of(setting, split, row), temperatures[setting], 1,
                              estimates[setting]);
        }
        const float* actual = targets.values[valid[row]];
        for (std::size_t j = 0; j < targets.values.width; ++j) {
          if (std::isnan(actual[j])) continue;
          terms.weights.push_back(targets.weight_of(valid[row]));
          for (std::size_t setting = 0; setting < settings_; ++setting) {
            terms.values.values.push_back(static_cast<float>(
                target.is_classes() ? estimates[setting][static_cast<std::size_t>(*actual)]
                                    : estimates[setting][j] - actual[j]));
          }
        }
      }
    }
    return terms;
  }

  [[nodiscard]] float error_of(float term) const {
    if (dataset_.target.is_classes()) return -std::log(term + 1e-7F);
    return dataset_.target.loss == Loss::mae ? std::abs(term) : term * term;
  }

  // Greedy selection with replacement (Caruana and others, 2004). Every setting starts with half a
  // vote, which steadies small tables, and loses it if it trails far behind.
  [[nodiscard]] std::vector<double> fit_shares(std::span<const double> temperatures,
                                               Folds folds) const {
    const Terms all = terms(temperatures, folds);
    const std::size_t count = all.weights.size();
    std::vector<double> votes(settings_, count == 0 ? 1 : 0);
    std::vector<float> sums(count);
    double total = 0;
    const auto error_with = [&](std::size_t setting) {
      const auto scale = static_cast<float>(1 / (total + 1));
      double error = 0;
      for (std::size_t i = 0; i < count; ++i) {
        error += all.weights[i] * error_of((sums[i] + all.values[i][setting]) * scale);
      }
      return error;
    };
    const auto errors = [&] {
      std::vector<double> each;
      for (std::size_t setting = 0; setting < settings_; ++setting)
        each.push_back(error_with(setting));
      return each;
    };
    const auto vote = [&](std::size_t setting, float weight) {
      for (std::size_t i = 0; i < count; ++i) sums[i] += weight * all.values[i][setting];
      votes[setting] += weight;
      total += weight;
    };

    const std::vector<double> alone = errors();
    for (std::size_t setting = 0; setting < settings_; ++setting) {
      if (alone[setting] <= 1.1 * std::ranges::min(alone)) vote(setting, 0.5F);
    }
    for (std::size_t round = 0; count > 0 && round < 2 * settings_ + 2; ++round) {
      const std::vector<double> each = errors();
      vote(std::ranges::min_element(each) - each.begin(), 1);
    }
    const double sum = std::accumulate(votes.begin(), votes.end(), 0.0);
    for (double& share : votes) share /= sum;
    return votes;
  }

  const Dataset& dataset_;
  std::span<const EarlyStopping> stoppings_;
  Outputs outputs_;
  std::size_t splits_;
  std::size_t settings_;
  std::vector<std::array<double, kTemperatures>> losses_;  // summed over each member's valid rows
};

}  // namespace

Blending blend_settings(const Dataset& dataset, std::span<const EarlyStopping> stoppings,
                        ThreadPool& pool) {
  const Blender kept(dataset, stoppings, &EarlyStopping::best_outputs, pool);
  const Blender unbiased(dataset, stoppings, &EarlyStopping::unbiased_outputs, pool);
  Blending blending;
  blending.out_of_fold.resize(dataset.splits.size());
  pool.run(dataset.splits.size() + 1, [&](std::size_t split, int /*thread*/) {
    if (split == dataset.splits.size()) {
      blending.blend = kept.fit(dataset.deciding_folds(split));
    } else if (!dataset.splits[split].valid.empty()) {
      blending.out_of_fold[split] =
          unbiased.estimate(unbiased.fit(dataset.deciding_folds(split)), split);
    }
  });
  return blending;
}

}  // namespace tabmlp
