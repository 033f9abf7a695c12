#include "ensemble/distribution_fit.h"

#include <algorithm>
#include <cmath>

#include "base/statistics.h"
#include "ensemble/scale_networks.h"

namespace tabmlp {
namespace {

constexpr std::size_t kMostRows = 50'000;
constexpr std::size_t kMostBins = 16;
constexpr std::size_t kQuantiles = 201;
// The spread of a bin's residuals takes fewer rows to measure than their tails do. So a small bin
// borrows its neighbours' residuals, each over its own spread, to make up the second number.
constexpr std::size_t kRowsForSpread = 120;
constexpr std::size_t kRowsForTails = 800;
constexpr std::size_t kRowsForGrowth = 2000;
constexpr double kMostWholeNumbers = 20;
constexpr double kMostDisagreement = 0.6;

// A value at one end that many rows share is a limit, such as the top grade or a cap on payments.
void add_limits(Distribution& distribution, const Dataset& dataset, std::size_t target) {
  std::vector<double> values;
  for (const std::uint32_t row : dataset.plan.training) {
    if (const double y = dataset.labels.actual[row][target]; !std::isnan(y)) values.push_back(y);
  }
  if (values.empty()) values = {0};  // Only held-out rows have this target.
  const auto [low, high] = std::ranges::minmax(values);
  // An exposure beyond those of training would take a target past any limit but zero.
  const auto is_limit = [&](double end) {
    const auto count = static_cast<std::size_t>(std::ranges::count(values, end));
    return dataset.labels.exposure.empty() && count >= std::max<std::size_t>(5, values.size() / 50);
  };
  const double natural_floor = low >= 0 ? 0 : -HUGE_VAL;
  distribution.floors.push_back(is_limit(low) ? low : natural_floor);
  distribution.ceilings.push_back(is_limit(high) ? high : HUGE_VAL);
  const bool whole = std::ranges::all_of(values, [](double y) { return y == std::floor(y); });
  distribution.whole.push_back(whole && high - low <= kMostWholeNumbers ? 1 : 0);
}

// One target of one row, on the scale of estimates.
struct Residual {
  std::size_t at;  // Its place in [row][target].
  double prediction, value;
};

// One target's residuals, in the order of their predictions. Ties are in random order, since the
// table may be sorted by its target.
std::vector<Residual> sorted_residuals(const TargetTransform& transform, const Labels& labels,
                                       std::span<const double> predicted, std::size_t target) {
  std::vector<Residual> residuals;
  for (std::size_t at = target; at < predicted.size(); at += transform.width()) {
    const double prediction = transform.scaled(predicted[at], target);
    const double value = transform.scaled(labels.actual.values[at], target) - prediction;
    if (std::isfinite(value)) residuals.push_back({at, prediction, value});
  }
  Random(0).shuffle(std::span(residuals));
  std::ranges::stable_sort(residuals, {}, &Residual::prediction);
  return residuals;
}

// The residuals of one bin, with enough of its neighbours' to make up at least `fewest`.
std::span<const Residual> window(std::span<const Residual> all, std::size_t bin, std::size_t bins,
                                 std::size_t fewest = 1) {
  const std::size_t size = std::min(all.size(), std::max(fewest, all.size() / bins));
  const std::size_t middle = (2 * bin + 1) * all.size() / (2 * bins);
  return all.subspan(std::min(middle - std::min(middle, size / 2), all.size() - size), size);
}

double mean_size(std::span<const Residual> residuals) {
  double sum = 0;
  for (const Residual& residual : residuals) sum += std::abs(residual.value);
  return sum / static_cast<double>(residuals.size());
}

// Tries a few powers and offsets, and takes the pair under which the sizes of the residuals are
// likeliest. A power of 0 has a small lead, so that even noise stays even.
Growth fit_growth(std::span<const Residual> all, std::span<const double> predicted) {
  std::vector<double> predictions;
  std::vector<double> sizes;
  for (const std::uint32_t place : sample_rows(all_rows(all.size()), kRowsForGrowth)) {
    predictions.push_back(std::max(0.0, predicted[all[place].at]));
    sizes.push_back(std::abs(all[place].value));
  }
  const double mean = spread_of(predictions).mean;
  std::vector<double> logs(sizes.size());
  Growth best;
  double least = scale_loss(0, logs, sizes) - 2 / static_cast<double>(sizes.size());
  for (const double offset : {0.5 * mean, 0.1 * mean, 0.01 * mean}) {
    std::ranges::transform(predictions, logs.begin(),
                           [&](double x) { return std::log(1 + x / offset); });
    for (const double power : {0.5, 0.75, 1.0}) {
      const double loss = scale_loss(power, logs, sizes);
      if (!(loss < least)) continue;
      least = loss;
      best = {power, offset};
    }
  }
  return best;
}

// A target at a limit is within any bound that reaches the limit, however far the bound would have
// gone on. So those rows all go well past the most extreme of their residuals. Where more than 5%
// of the rows are zero, the 5% quantile is then zero too, and not merely near it.
std::vector<double> censored_values(std::span<const Residual> residuals, const Labels& labels,
                                    double floor, double ceiling) {
  const auto actual = [&](const Residual& residual) { return labels.actual.values[residual.at]; };
  double least = HUGE_VAL;
  double greatest = -HUGE_VAL;
  for (const Residual& residual : residuals) {
    if (actual(residual) == floor)
      least = std::min(least, residual.value - std::abs(residual.value) / 2);
    if (actual(residual) == ceiling)
      greatest = std::max(greatest, residual.value + std::abs(residual.value) / 2);
  }
  std::vector<double> values;
  for (const Residual& each : residuals)
    values.push_back(actual(each) == floor     ? least
                     : actual(each) == ceiling ? greatest
                                               : each.value);
  return values;
}

// The quantiles are taken at the ranks that conformal prediction uses, fraction * (n + 1), which
// widens the intervals that come from few rows.
void add_quantiles(std::vector<double> values, double spread, std::vector<double>& table) {
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  for (std::size_t q = 0; q < kQuantiles; ++q) {
    const double rank = static_cast<double>(q) / (kQuantiles - 1) * (count + 1);
    table.push_back(spread * quantile(values, (rank - 1) / std::max(1.0, count - 1)));
  }
}

}  // namespace

Distribution fit_distribution(const Dataset& dataset, const TargetTransform& target,
                              const Predicted& unseen, std::span<const double> disagreement,
                              std::optional<Clock::time_point> deadline, ThreadPool& pool,
                              const Context& context) {
  const std::size_t targets = target.width();
  const Rows places = sample_rows(all_rows(unseen.rows.size()), kMostRows);
  const Rows rows = take_rows(unseen.rows, places);
  const std::vector<double> predicted = take_rows(unseen.values, places, targets);
  const Labels labels = dataset.labels.select(rows);
  std::vector<std::vector<Residual>> residuals;  // [target]
  std::size_t bins = kMostBins;
  for (std::size_t j = 0; j < targets; ++j) {
    const std::size_t count =
        residuals.emplace_back(sorted_residuals(target, labels, predicted, j)).size();
    if (count == 0) return {};
    bins = std::clamp<std::size_t>(count / kRowsForSpread, 1, bins);
  }

  Distribution distribution;
  Matrix<double> spreads(targets, bins);
  std::vector<double> narrowing;  // [target]
  for (std::size_t j = 0; j < targets; ++j) {
    add_limits(distribution, dataset, j);

    // A fold's squared error is the average's, plus its squared distance from the average.
    const double ratio =
        std::min(disagreement[j] / (mean_size(residuals[j]) + 1e-100), kMostDisagreement);
    narrowing.push_back(std::sqrt(1 - ratio * ratio));
    // Only an amount has a zero to grow from, and on a log scale its residuals have grown already.
    const bool is_amount = distribution.floors[j] >= 0 && !target.logarithm;
    const Growth growth = is_amount ? fit_growth(residuals[j], predicted) : Growth();
    distribution.growths.push_back(growth);
    for (Residual& residual : residuals[j]) residual.value /= growth.at(predicted[residual.at]);
    const double usual = mean_size(residuals[j]) + 1e-100;
    for (std::size_t bin = 0; bin < bins; ++bin) {
      const auto own = window(residuals[j], bin, bins);
      distribution.centres.push_back(own[own.size() / 2].prediction);
      spreads[j][bin] = std::max(1e-3 * usual, mean_size(own));
    }
  }
  const std::vector<double> positions = distribution.positions(target, predicted);
  ScaleJob job{rows, distribution.network_inputs(target, predicted),
               std::vector(predicted.size(), kNoValue), deadline};
  for (std::size_t j = 0; j < targets; ++j) {
    for (Residual& residual : residuals[j]) {
      residual.value /= interpolate_bins({spreads[j], bins}, positions[residual.at]);
      job.sizes[residual.at] = std::abs(residual.value);
    }
  }

  ScaleNetworks scale = fit_scale_networks(job, dataset, pool, context);
  distribution.networks = std::move(scale.networks);
  distribution.shrinkage = scale.shrinkage;
  for (std::size_t j = 0; j < targets; ++j) {
    for (Residual& residual : residuals[j]) residual.value /= scale.factors[residual.at];
    for (std::size_t bin = 0; bin < bins; ++bin) {
      add_quantiles(censored_values(window(residuals[j], bin, bins, kRowsForTails), labels,
                                    distribution.floors[j], distribution.ceilings[j]),
                    narrowing[j] * spreads[j][bin], distribution.residuals);
    }
  }
  return distribution;
}

}  // namespace tabmlp
