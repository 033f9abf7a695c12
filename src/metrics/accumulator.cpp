#include "metrics/accumulator.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "tabmlp/context.h"

namespace tabmlp {
namespace {

constexpr std::array kVectors = {
    &MetricAccumulator::squared, &MetricAccumulator::absolute, &MetricAccumulator::log_squared,
    &MetricAccumulator::total,   &MetricAccumulator::spread,   &MetricAccumulator::confusion,
    &MetricAccumulator::areas,   &MetricAccumulator::evidence, &MetricAccumulator::known};

template <class Term>
double mean_of(std::size_t count, const Term& term) {
  double sum = 0;
  for (std::size_t i = 0; i < count; ++i) sum += term(i);
  return sum / static_cast<double>(count);
}

void add_target(MetricAccumulator& accumulator, const Outcomes& o, std::size_t target) {
  const auto sum = [&](const auto& term) {
    double result = 0;
    for (std::size_t row = 0; row < accumulator.rows; ++row) {
      const double y = o.actual[row * o.width + target];
      if (!std::isnan(y)) result += (o.weights.empty() ? 1 : o.weights[row]) * term(y);
    }
    return result;
  };
  const double known = accumulator.known.emplace_back(sum([](double /*y*/) { return 1; }));
  const auto summed = [&](Metric metric, int power) {
    return known > 0 ? known * std::pow(target_score(metric, o, target), power) : 0;
  };
  accumulator.squared.push_back(summed(Metric::rmse, 2));
  accumulator.absolute.push_back(summed(Metric::mae, 1));
  accumulator.log_squared.push_back(summed(Metric::rmsle, 2));
  const double mean = accumulator.total.emplace_back(sum([](double y) { return y; })) / known;
  accumulator.spread.push_back(sum([&](double y) { return (y - mean) * (y - mean); }));
}

Scores regression_scores_of(const MetricAccumulator& t) {
  const std::size_t targets = t.total.size();
  const auto root_mean = [&](const std::vector<double>& sums) {
    return mean_of(targets, [&](std::size_t j) { return std::sqrt(sums[j] / t.known[j]); });
  };
  Scores scores;
  scores.metrics = {
      {"rmse", root_mean(t.squared)},
      {"mae", mean_of(targets, [&](std::size_t j) { return t.absolute[j] / t.known[j]; })},
      {"r2", mean_of(targets, [&](std::size_t j) {
         return t.spread[j] > 0 ? 1 - t.squared[j] / t.spread[j] : kNoValue;
       })}};
  const double rmsle = root_mean(t.log_squared);
  if (!std::isnan(rmsle)) scores.metrics.emplace_back("rmsle", rmsle);
  return scores;
}

}  // namespace

MetricAccumulator& MetricAccumulator::operator+=(const MetricAccumulator& other) {
  if (rows == 0) return *this = other;
  if (other.rows == 0) return *this;
  // The parts' means differ, which adds to the spread.
  for (std::size_t j = 0; j < spread.size(); ++j) {
    if (known[j] == 0 || other.known[j] == 0) continue;
    const double gap = total[j] / known[j] - other.total[j] / other.known[j];
    spread[j] += gap * gap * known[j] * other.known[j] / (known[j] + other.known[j]);
  }
  for (const auto sums : kVectors) {
    std::ranges::transform(this->*sums, other.*sums, (this->*sums).begin(), std::plus());
  }
  rows += other.rows;
  weight += other.weight;
  log_loss += other.log_loss;
  return *this;
}

MetricAccumulator accumulate_metrics(const Outcomes& outcomes,
                                     std::span<const std::string> labels) {
  MetricAccumulator accumulator;
  accumulator.rows = outcomes.predicted.size() / outcomes.width;
  if (accumulator.rows == 0) return accumulator;
  accumulator.weight = outcomes.weights.empty()
                           ? static_cast<double>(accumulator.rows)
                           : std::reduce(outcomes.weights.begin(), outcomes.weights.end());
  if (labels.empty()) {
    for (std::size_t target = 0; target < outcomes.width; ++target)
      add_target(accumulator, outcomes, target);
    return accumulator;
  }
  Scores scores = classification_scores(outcomes, labels);
  accumulator.log_loss = accumulator.weight * scores["log_loss"];
  accumulator.confusion = std::move(scores.confusion);
  for (std::size_t k = 0; k < labels.size(); ++k) {
    // A part tells of a class as much as it has of the rarer side.
    const double inside = scores.classes[k].support;
    const double area = inside > 0 ? class_auc(outcomes, k) : kNoValue;
    accumulator.evidence.push_back(std::isnan(area) ? 0
                                                    : inside * (1 - inside / accumulator.weight));
    accumulator.areas.push_back(std::isnan(area) ? 0 : area * accumulator.evidence.back());
  }
  return accumulator;
}

Scores scores_of(const MetricAccumulator& accumulator, std::span<const std::string> labels) {
  if (labels.empty()) return regression_scores_of(accumulator);
  const std::size_t width = labels.size();
  Scores scores{.metrics = {}, .classes = {}, .confusion = accumulator.confusion};
  double right = 0;
  double areas = 0;
  double ranked = 0;
  for (std::size_t k = 0; k < width; ++k) {
    double called = 0;
    for (std::size_t j = 0; j < width; ++j) called += accumulator.confusion[j * width + k];
    scores.classes.push_back(class_scores(scores.confusion, labels, k, called));
    right += accumulator.confusion[k * width + k];
    if (accumulator.evidence[k] == 0) continue;
    areas += accumulator.areas[k] / accumulator.evidence[k];
    ++ranked;
  }
  scores.metrics = {{"log_loss", accumulator.log_loss / accumulator.weight},
                    {"accuracy", right / accumulator.weight},
                    {"auc", areas / ranked}};
  return scores;
}

void fields(Archive& archive, MetricAccumulator& accumulator) {
  archive("rows", accumulator.rows);
  archive("weight", accumulator.weight);
  archive("log_loss", accumulator.log_loss);
  for (std::size_t i = 0; i < kVectors.size(); ++i)
    archive(std::to_string(i), accumulator.*kVectors[i]);
}

}  // namespace tabmlp
