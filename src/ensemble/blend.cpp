#include "ensemble/blend.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "ensemble/calibration_fit.h"

namespace tabmlp {
namespace {

// Each member's loss is computed once at temperatures from 1/2 to 8. The best temperature for any
// set of folds then follows from sums of those losses.
constexpr int kTemperatures = 13;
double temperature_at(double step) { return std::exp2(step / 3 - 1); }

constexpr std::size_t kMostRowsPerFold = 20'000;           // For choosing the weights.
constexpr std::size_t kMostProbabilitiesPerFold = 40'000;  // For fitting the calibration.

using Folds = std::span<const std::size_t>;

// What each configuration estimates for some known values. For a classifier, the value is that of
// being the row's true class.
struct Estimates {
  Matrix<float> predicted;  // [value][configuration]
  std::vector<float> actual, weights;
};

// Greedy selection with replacement (Caruana and others, 2004): each round gives one more vote to
// the configuration that lowers the error most. Before that, every configuration that is not far
// behind the best gets half a vote, which steadies the result on small tables.
std::vector<double> select_greedily(const Estimates& all, const Objective& objective,
                                    std::size_t networks) {
  const std::size_t count = all.weights.size();
  const std::size_t configurations = all.predicted.width;
  std::vector<double> votes(configurations, count == 0 ? 1 : 0);
  std::vector<float> sums(count);
  double total = 0;
  const auto errors_with_one_more_vote = [&] {
    const auto scale = static_cast<float>(1 / (total + 1));
    std::vector<double> errors(configurations);
    for (std::size_t i = 0; i < count; ++i) {
      for (std::size_t c = 0; c < configurations; ++c)
        errors[c] += all.weights[i] *
                     objective.deviance(all.actual[i], (sums[i] + all.predicted[i][c]) * scale);
    }
    return errors;
  };
  const auto vote = [&](std::size_t c, float weight) {
    for (std::size_t i = 0; i < count; ++i) sums[i] += weight * all.predicted[i][c];
    votes[c] += weight;
    total += weight;
  };

  const std::vector<double> alone = errors_with_one_more_vote();
  for (std::size_t c = 0; c < configurations; ++c) {
    if (alone[c] <= 1.1 * std::ranges::min(alone)) vote(c, 0.5F);
  }
  for (std::size_t round = 0; count > 0 && round < 2 * configurations + 2; ++round) {
    const std::vector<double> errors = errors_with_one_more_vote();
    vote(std::ranges::min_element(errors) - errors.begin(), 1);
  }
  // The best network always keeps a trace, so that every model has layers to embed rows in.
  const auto among_networks = std::span(alone).first(networks);
  double& trace = votes[std::ranges::min_element(among_networks) - among_networks.begin()];
  trace = std::max(trace, 0.01);
  const double sum = std::accumulate(votes.begin(), votes.end(), 0.0);
  for (double& weight : votes) weight /= sum;
  return votes;
}

class Blender {
 public:
  Blender(const Dataset& dataset, const FoldResults& results, ThreadPool& pool)
      : dataset_(dataset),
        folds_(dataset.plan.folds),
        target_(dataset.encoded().target),
        results_(results),
        losses_(results.size(), folds_.size()) {
    if (!dataset.preset.calibrate) return;
    pool.run(losses_.values.size(), [&](std::size_t task, int /*thread*/) {
      const std::size_t fold = task % folds_.size();
      const Rows& valid = folds_[fold].valid;
      for (int step = 0; !valid.empty() && step < kTemperatures; ++step) {
        const double loss = mean_loss(
            target_.objective, results[task / folds_.size()][fold].outputs.data(),
            target_.outputs(), valid, dataset.encoded(fold).targets, temperature_at(step));
        if (!std::isnan(loss))
          losses_.values[task][step] = loss * static_cast<double>(valid.size());
      }
    });
  }

  // Chooses on the validation rows of these folds. With none, all configurations count the same.
  [[nodiscard]] Blend fit(Folds folds) const {
    Blend blend;
    for (std::size_t c = 0; c < results_.size(); ++c)
      blend.temperatures.push_back(fit_temperature(c, folds));
    // Networks come first, and only they have curves.
    const auto networks =
        std::ranges::count_if(results_, [](auto& each) { return each[0].curve.has_value(); });
    blend.weights = results_.size() == 1 ? std::vector{1.0}
                                         : select_greedily(gather(blend.temperatures, folds),
                                                           target_.objective, networks);
    if (dataset_.preset.calibrate) blend.calibration = calibration_of(blend, folds);
    if (dataset_.preset.matches_totals) blend.factors = factors_of(blend, folds);
    return blend;
  }

  // The calibrated estimates [row][width] of a fold's validation rows.
  [[nodiscard]] std::vector<double> estimate(const Blend& blend, std::size_t fold) const {
    std::vector<double> estimates = raw_estimates(blend, fold, all_rows(folds_[fold].valid.size()));
    blend.calibration.apply(estimates);
    for (std::size_t at = 0; !blend.factors.empty() && at < estimates.size(); ++at)
      estimates[at] *= blend.factors[at % blend.factors.size()];
    return estimates;
  }

 private:
  // Here and below, a `place` is an index into a fold's validation rows.
  void add_estimate(std::size_t configuration, std::size_t fold, std::size_t place,
                    double temperature, double weight, double* estimate) const {
    const FoldResult& result = results_[configuration][fold];
    dataset_.encoded(fold).target.add_estimate(&result.outputs[place * target_.outputs()],
                                               temperature, weight, estimate,
                                               result.member.may_clip());
  }

  [[nodiscard]] std::vector<double> raw_estimates(const Blend& blend, std::size_t fold,
                                                  RowSpan places) const {
    Matrix<double> estimates(places.size(), target_.width());
    for (std::size_t c = 0; c < results_.size(); ++c) {
      if (blend.weights[c] == 0) continue;
      for (std::size_t i = 0; i < places.size(); ++i)
        add_estimate(c, fold, places[i], blend.temperatures[c], blend.weights[c], estimates[i]);
    }
    for (std::size_t i = 0; i < places.size(); ++i)
      dataset_.encoded(fold).inputs.add_trend(folds_[fold].valid[places[i]], estimates[i]);
    return std::move(estimates.values);
  }

  [[nodiscard]] Calibration calibration_of(const Blend& blend, Folds folds) const {
    const std::size_t classes = target_.width();
    Matrix<float> probabilities(0, classes);
    std::vector<std::int32_t> labels;
    std::vector<float> weights;
    for (const std::size_t fold : folds) {
      const Rows& valid = folds_[fold].valid;
      const Targets& targets = dataset_.encoded(fold).targets;
      const WeightedRows sample = sample_by_class(
          valid, targets, classes, 1 + kMostProbabilitiesPerFold / (classes * classes));
      std::ranges::copy(raw_estimates(blend, fold, sample.rows),
                        std::back_inserter(probabilities.values));
      std::ranges::copy(sample.weights, std::back_inserter(weights));
      for (const std::uint32_t place : sample.rows)
        labels.push_back(static_cast<std::int32_t>(*targets.values[valid[place]]));
    }
    return fit_calibration(probabilities, labels, weights);
  }

  [[nodiscard]] std::vector<double> factors_of(const Blend& blend, Folds folds) const {
    MeanMatcher matcher(target_.width());
    for (const std::size_t fold : folds) {
      const Rows& valid = folds_[fold].valid;
      const Targets& targets = dataset_.encoded(fold).targets;
      matcher.add_targets(targets, valid);
      matcher.add_estimates(targets, valid, raw_estimates(blend, fold, all_rows(valid.size())));
    }
    std::vector<double> factors(target_.width());
    for (std::size_t j = 0; j < factors.size(); ++j) factors[j] = matcher.factor(j);
    return factors;
  }

  // The lowest point of a parabola through the best tabulated loss and its two neighbours.
  [[nodiscard]] double fit_temperature(std::size_t configuration, Folds folds) const {
    std::array<double, kTemperatures> losses{};
    for (const std::size_t fold : folds)
      std::ranges::transform(losses, losses_[configuration][fold], losses.begin(), std::plus());
    if (losses.back() == 0) return 1;
    const auto best = static_cast<int>(std::ranges::min_element(losses) - losses.begin());
    if (best == 0 || best == kTemperatures - 1) return temperature_at(best);
    const double left = losses[best - 1] - losses[best];
    const double right = losses[best + 1] - losses[best];
    return temperature_at(best + (left - right) / (2 * (left + right)));
  }

  [[nodiscard]] Estimates gather(std::span<const double> temperatures, Folds folds) const {
    Estimates all{{0, results_.size()}, {}, {}};
    Matrix<double> estimates(results_.size(), target_.width());
    for (const std::size_t fold : folds) {
      const Encoded& encoded = dataset_.encoded(fold);
      const Rows& valid = folds_[fold].valid;
      for (std::size_t place = 0; place < valid.size();
           place += 1 + valid.size() / kMostRowsPerFold) {
        std::ranges::fill(estimates.values, 0);
        for (std::size_t c = 0; c < results_.size(); ++c) {
          add_estimate(c, fold, place, temperatures[c], 1, estimates[c]);
          encoded.inputs.add_trend(valid[place], estimates[c]);
        }
        for (std::size_t j = 0; j < encoded.targets.values.width; ++j) {
          const float actual = encoded.targets.values[valid[place]][j];
          if (std::isnan(actual)) continue;
          all.actual.push_back(actual);
          all.weights.push_back(encoded.targets.weight_of(valid[place]));
          const std::size_t column = target_.is_classes() ? static_cast<std::size_t>(actual) : j;
          for (std::size_t c = 0; c < results_.size(); ++c)
            all.predicted.values.push_back(static_cast<float>(estimates[c][column]));
        }
      }
    }
    return all;
  }

  const Dataset& dataset_;
  const std::vector<Fold>& folds_;
  const TargetTransform& target_;
  const FoldResults& results_;
  // [configuration][fold][temperature], each summed over the fold's validation rows.
  Matrix<std::array<double, kTemperatures>> losses_;
};

}  // namespace

Blending blend_members(const Dataset& dataset, const FoldResults& results, ThreadPool& pool) {
  const Blender blender(dataset, results, pool);
  const std::vector<Fold>& folds = dataset.plan.folds;
  Blending blending{{}, std::vector<std::vector<double>>(folds.size())};
  // There is one task for each fold, and a last one for the model's own blend.
  pool.run(folds.size() + 1, [&](std::size_t fold, int /*thread*/) {
    if (fold == folds.size()) {
      blending.blend = blender.fit(dataset.plan.validated_folds());
    } else if (folds[fold].role != FoldRole::refit) {
      blending.out_of_fold[fold] = blender.estimate(blender.fit(folds[fold].deciders), fold);
    }
  });
  return blending;
}

}  // namespace tabmlp
