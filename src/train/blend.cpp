#include "train/blend.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "cpu/pass.h"
#include "options/resolve.h"

namespace tabmlp {
namespace {

// Losses are tabulated at temperatures from 1/2 to 8, so that any set of folds can be fitted.
constexpr int kTemperatures = 13;
double temperature_at(double step) { return std::exp2(step / 3 - 1); }

// Temperatures are fitted to single members, and their mean is right more often than one of them.
constexpr double kBagTemperature = 0.93;

constexpr std::size_t kNoFold = -1;
constexpr std::size_t kMostRowsPerFold = 20'000;  // for choosing shares

using Outputs = std::vector<float> Watch::*;

class Blender {
 public:
  Blender(const Problem& problem, std::span<const Watch> watches, Outputs outputs, Team& team)
      : problem_(problem),
        watches_(watches),
        outputs_(outputs),
        splits_(problem.splits.size()),
        settings_(watches.size() / splits_),
        losses_(watches.size()) {
    if (!calibrates()) return;
    team.run(watches.size(), [&](std::size_t index, int /*thread*/) {
      const Rows& valid = problem.splits[index % splits_].valid;
      for (int step = 0; !valid.empty() && step < kTemperatures; ++step) {
        const double loss =
            cpu::mean_loss({problem.target.loss}, (watches[index].*outputs).data(),
                           problem.target.outputs(), valid, problem.targets, temperature_at(step));
        if (!std::isnan(loss)) losses_[index][step] = loss * static_cast<double>(valid.size());
      }
    });
  }

  [[nodiscard]] bool calibrates() const {
    return problem_.target.is_classes() && family_of(problem_.options) == Family::tuned;
  }

  // Chooses on every fold but one.
  [[nodiscard]] Blend fit(std::size_t left_out) const {
    Blend blend;
    for (std::size_t setting = 0; setting < settings_; ++setting) {
      blend.temperatures.push_back(fit_temperature(setting, left_out));
    }
    blend.shares = settings_ == 1 ? std::vector{1.0} : fit_shares(blend.temperatures, left_out);
    return blend;
  }

  [[nodiscard]] std::vector<double> estimate(const Blend& blend, std::size_t split) const {
    const TargetCode& target = problem_.target;
    const std::size_t rows = problem_.splits[split].valid.size();
    std::vector<double> estimates(rows * target.width());
    for (std::size_t setting = 0; setting < settings_; ++setting) {
      for (std::size_t row = 0; blend.shares[setting] > 0 && row < rows; ++row) {
        target.add_estimate(outputs_of(setting, split, row), blend.temperatures[setting],
                            blend.shares[setting], &estimates[row * target.width()]);
      }
    }
    return estimates;
  }

 private:
  [[nodiscard]] const float* outputs_of(std::size_t setting, std::size_t split,
                                        std::size_t row) const {
    return &(watches_[setting * splits_ + split].*outputs_)[row * problem_.target.outputs()];
  }

  // The lowest point of a parabola through the best tabulated loss and its neighbours.
  [[nodiscard]] double fit_temperature(std::size_t setting, std::size_t left_out) const {
    std::array<double, kTemperatures> losses{};
    for (std::size_t split = 0; split < splits_; ++split) {
      for (int step = 0; split != left_out && step < kTemperatures; ++step) {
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
  [[nodiscard]] Terms terms(std::span<const double> temperatures, std::size_t left_out) const {
    const TargetCode& target = problem_.target;
    const Targets& targets = problem_.targets;
    Terms terms{{0, settings_}, {}};
    Matrix<double> estimates(settings_, target.width());
    for (std::size_t split = 0; split < splits_; ++split) {
      const Rows& valid = problem_.splits[split].valid;
      const std::size_t stride = 1 + valid.size() / kMostRowsPerFold;
      for (std::size_t row = 0; split != left_out && row < valid.size(); row += stride) {
        std::ranges::fill(estimates.values, 0);
        for (std::size_t setting = 0; setting < settings_; ++setting) {
          target.add_estimate(outputs_of(setting, split, row), temperatures[setting], 1,
                              estimates[setting]);
        }
        const float* actual = targets.values[valid[row]];
        for (std::size_t j = 0; j < targets.values.width; ++j) {
          terms.weights.push_back(targets.weights.empty() ? 1 : targets.weights[valid[row]]);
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
    if (problem_.target.is_classes()) return -std::log(term + 1e-7F);
    return problem_.target.loss == Loss::mae ? std::abs(term) : term * term;
  }

  // Greedy selection with replacement (Caruana and others, 2004). Every setting starts with half a
  // vote, which steadies small tables, and loses it if it trails far behind.
  [[nodiscard]] std::vector<double> fit_shares(std::span<const double> temperatures,
                                               std::size_t left_out) const {
    const Terms all = terms(temperatures, left_out);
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

  const Problem& problem_;
  std::span<const Watch> watches_;
  Outputs outputs_;
  std::size_t splits_;
  std::size_t settings_;
  std::vector<std::array<double, kTemperatures>> losses_;  // summed over each member's valid rows
};

}  // namespace

Blending blend_settings(const Problem& problem, std::span<const Watch> watches, Team& team) {
  const Blender kept(problem, watches, &Watch::kept_outputs, team);
  const Blender unbiased(problem, watches, &Watch::unbiased_outputs, team);
  Blending blending;
  blending.out_of_fold.resize(problem.splits.size());
  team.run(problem.splits.size() + 1, [&](std::size_t split, int /*thread*/) {
    if (split == problem.splits.size()) {
      blending.blend = kept.fit(kNoFold);
      if (kept.calibrates()) {
        for (double& temperature : blending.blend.temperatures) temperature *= kBagTemperature;
      }
    } else if (!problem.splits[split].valid.empty()) {
      blending.out_of_fold[split] = unbiased.estimate(unbiased.fit(split), split);
    }
  });
  return blending;
}

}  // namespace tabmlp
