#include "encode/numeric_encoder.h"

#include <algorithm>
#include <numbers>

#include "base/statistics.h"

namespace tabmlp {
namespace {

constexpr std::size_t kMostKnots = 32;
// More recurring values than this are just a rounded measurement in a large table.
constexpr std::size_t kMostExactValues = 4096;

void erase_missing(std::vector<double>& values) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
}

double inverse_or(double length, double otherwise) {
  return length > 0 && std::isfinite(1 / length) ? 1 / length : otherwise;
}

// The inverse of the normal distribution function, by Newton's method from formula 26.2.22 of
// Abramowitz and Stegun.
double normal_quantile(double probability) {
  const double tail = std::min(probability, 1 - probability);
  const double t = std::sqrt(-2 * std::log(tail));
  double z = t - (2.30753 + 0.27061 * t) / (1 + t * (0.99229 + 0.04481 * t));
  z += (std::erfc(z / std::numbers::sqrt2) / 2 - tail) * std::sqrt(2 * std::numbers::pi) *
       std::exp(z * z / 2);
  return probability < 0.5 ? -z : z;
}

void add_quantiles(const std::vector<double>& sorted, std::size_t count, std::vector<double>& to) {
  for (std::size_t i = 0; i < count; ++i) {
    to.push_back(sorted[(i * (sorted.size() - 1) + (count - 1) / 2) / (count - 1)]);
  }
}

// Where there are so few that the model would list them all, those of a single row are left out,
// except for the two extremes.
std::vector<double> distinct_values(const std::vector<double>& sorted) {
  std::vector<double> distinct;
  std::ranges::unique_copy(sorted, std::back_inserter(distinct));
  if (distinct.size() > kMostKnots) return distinct;
  std::erase_if(distinct, [&](double value) {
    return value != sorted.front() && value != sorted.back() &&
           std::ranges::equal_range(sorted, value).size() == 1;
  });
  return distinct;
}

// Quantiles of the rows follow the bulk; those of the distinct values resolve what a spike hides.
std::vector<double> choose_knots(const std::vector<double>& sorted,
                                 const std::vector<double>& distinct) {
  if (distinct.size() <= kMostKnots) return distinct;
  std::vector<double> knots;
  add_quantiles(sorted, kMostKnots / 2 + 1, knots);
  add_quantiles(distinct, kMostKnots / 2, knots);
  sort_unique(knots);
  return knots;
}

std::vector<double> choose_quantiles(const std::vector<double>& sorted,
                                     const std::vector<double>& distinct,
                                     std::vector<double> quantiles) {
  if (distinct.size() <= kMostKnots) return distinct;
  add_quantiles(sorted, 33, quantiles);
  add_quantiles(distinct, 31, quantiles);
  for (std::size_t tail = sorted.size() / 64; tail > 0; tail /= 2) {
    quantiles.insert(quantiles.end(), {sorted[tail], sorted[sorted.size() - 1 - tail]});
  }
  sort_unique(quantiles);
  return quantiles;
}

// How far `value` lies from `low` to `high`. Halves, because their difference might overflow.
double fraction_between(double low, double high, double value) {
  const double length = high / 2 - low / 2;
  return length > 0 ? std::clamp((value / 2 - low / 2) / length, 0.0, 1.0) : 0;
}

// Amounts such as tax brackets and list prices mean more than their size. They show as values
// that recur: most rows, the commonest value's aside, hold one that is seen ten times or more.
std::vector<double> recurring_values(const std::vector<double>& sorted) {
  std::vector<double> recurring;
  std::size_t mode_count = 0;
  std::size_t in_frequent = 0;
  for (auto run = sorted.begin(); run != sorted.end();) {
    const auto end = std::find_if(run, sorted.end(), [&](double value) { return value != *run; });
    const auto count = static_cast<std::size_t>(end - run);
    if (count > 1) recurring.push_back(*run);
    if (count >= 10) in_frequent += count;
    mode_count = std::max(mode_count, count);
    run = end;
  }
  if (mode_count < 10 || 2 * (in_frequent - mode_count) <= sorted.size() - mode_count)
    recurring.clear();
  if (recurring.size() > kMostExactValues) recurring.clear();
  return recurring;
}

}  // namespace

double date_part_of(DatePart date_part, double value) {
  if (date_part == DatePart::value) return value;
  const double angle =
      2 * std::numbers::pi * std::fmod(value, period_of(date_part)) / period_of(date_part);
  return std::round((is_sine(date_part) ? std::sin(angle) : std::cos(angle)) * kCycleSteps) /
         kCycleSteps;
}

NumericEncoder::Encoded NumericEncoder::encode(double value) const {
  const double u =
      scale == 0 ? 0 : std::clamp((value - centre) * scale, -kLargestInput, kLargestInput);
  if (quantiles.empty()) return {static_cast<float>(u)};
  // The last stop that is not above the value, found without a branch to mispredict.
  std::size_t below = 0;
  for (std::size_t span = quantiles.size(); span > 1; span -= span / 2) {
    below += quantiles[below + span / 2] <= value ? span / 2 : 0;
  }
  const std::size_t above = std::min(below + 1, quantiles.size() - 1);
  const double fraction = fraction_between(quantiles[below], quantiles[above], value);
  const auto between = [&](const std::vector<float>& table) {
    return table[below] + fraction * (double{table[above]} - table[below]);
  };
  return {static_cast<float>((smooth_clip(u) + between(normal_scores)) / 2),
          static_cast<float>(between(positions))};
}

std::int32_t NumericEncoder::exact_level(double value) const {
  const auto found = std::ranges::lower_bound(exact_values, value);
  if (found == exact_values.end() || *found != value) return 0;
  return static_cast<std::int32_t>(found - exact_values.begin()) + 1;
}

// As scikit-learn's SimpleImputer followed by one of its scalers.
void fit_plain(NumericEncoder& encoder, std::vector<double> values, const Options& options) {
  const std::size_t rows = values.size();
  erase_missing(values);
  if (options.fill == "constant" || values.empty()) {
    encoder.fill = options.fill_value.value_or(0);
  } else if (options.fill == "median") {
    std::ranges::sort(values);
    encoder.fill = quantile(values, 0.5);
  } else {
    encoder.fill = spread_of(values).mean;
  }
  values.resize(rows, encoder.fill);

  const auto [low, high] = std::ranges::minmax(values);
  if (options.scaling == "standard") {
    const Spread spread = low < high ? spread_of(values) : Spread{low, 0};
    encoder.centre = spread.mean;
    encoder.scale = inverse_or(spread.deviation, 1);
  } else if (options.scaling == "minmax") {
    encoder.centre = low;
    encoder.scale = inverse_or(high - low, 1);
  } else if (options.scaling == "robust") {
    std::ranges::sort(values);
    encoder.centre = quantile(values, 0.5);
    encoder.scale = inverse_or(quantile(values, 0.75) - quantile(values, 0.25), 1);
  }
}

void fit_tuned(NumericEncoder& encoder, std::vector<double> values) {
  erase_missing(values);
  if (values.empty()) values.push_back(0);
  std::ranges::sort(values);
  encoder.fill = encoder.centre = quantile(values, 0.5);
  encoder.scale = inverse_or(quantile(values, 0.75) - quantile(values, 0.25),
                             2 * inverse_or(values.back() - values.front(), 0));

  const std::vector<double> distinct = distinct_values(values);
  const std::vector<double> knots = choose_knots(values, distinct);
  encoder.quantiles = choose_quantiles(values, distinct, knots);
  if (distinct.size() > kMostKnots && encoder.date_part == DatePart::value) {
    encoder.exact_values = recurring_values(values);
  }

  const auto score_of = [&](double value) {
    const auto [first, last] = std::ranges::equal_range(values, value);
    const auto twice_mid_rank = (first - values.begin()) + (last - values.begin());
    return normal_quantile(static_cast<double>(twice_mid_rank) / 2 /
                           static_cast<double>(values.size()));
  };
  std::vector<double> sampled_scores;
  add_quantiles(values, 101, sampled_scores);
  for (double& value : sampled_scores) value = score_of(value);
  // A normal's quartiles are 1.35 deviations apart, which makes these scores as wide as u.
  const double score_scale = 1 / (1.35 * std::max(spread_of(sampled_scores).deviation, 0.25));
  const double median_score = sampled_scores[50];
  for (const double value : encoder.quantiles) {
    encoder.normal_scores.push_back(
        static_cast<float>((score_of(value) - median_score) * score_scale));
    const auto knot = std::ranges::upper_bound(knots, value) - 1;
    const double fraction = knot + 1 == knots.end() ? 0 : fraction_between(knot[0], knot[1], value);
    encoder.positions.push_back(
        static_cast<float>(static_cast<double>(knot - knots.begin()) + fraction));
  }
}

void fields(Archive& archive, NumericEncoder& encoder) {
  archive("source", encoder.source);
  archive("aspect", encoder.date_part);
  archive("fill", encoder.fill);
  archive("centre", encoder.centre);
  archive("scale", encoder.scale);
  archive("flag_gaps", encoder.flags_missing);
  archive("stops", encoder.quantiles);
  archive("normal_scores", encoder.normal_scores);
  archive("positions", encoder.positions);
  archive("exact_values", encoder.exact_values);

  const auto finite = [](double value) { return std::isfinite(value); };
  archive.require(finite(encoder.fill) && finite(encoder.centre) && finite(encoder.scale), "scale");
  archive.require(encoder.normal_scores.size() == encoder.quantiles.size() &&
                      encoder.positions.size() == encoder.quantiles.size() &&
                      std::ranges::all_of(encoder.quantiles, finite) &&
                      std::ranges::all_of(encoder.positions, finite) &&
                      std::ranges::is_sorted(encoder.positions) &&
                      (encoder.quantiles.empty() ||
                       (encoder.positions[0] == 0 && encoder.positions.back() < 1000)),
                  "stops");
}

}  // namespace tabmlp
