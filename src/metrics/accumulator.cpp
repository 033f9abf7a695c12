#include "metrics/accumulator.h"

#include <algorithm>
#include <cmath>

#include "tabmlp/context.h"

namespace tabmlp {
namespace {

constexpr double kLeastProbability = 1e-7;

double weight_of(const Outcomes& o, std::size_t row) {
  return o.weights.empty() ? 1 : o.weights[row];
}
double square(double x) { return x * x; }
double ratio_or_zero(double part, double whole) { return whole > 0 ? part / whole : 0; }
std::size_t actual_class(const Outcomes& o, std::size_t row) {
  return static_cast<int>(o.actual[row]);
}

inline std::size_t predicted_class(const Outcomes& o, std::size_t row) {
  const double* p = &o.predicted[row * o.width];
  if (o.width == 2) return p[1] > p[0] ? 1 : 0;
  return std::max_element(p, p + o.width) - p;
}

bool applies(Metric metric, const Outcomes& o) {
  const LossTraits traits = o.objective.traits();
  return task_of(metric) == traits.task && (metric != Metric::deviance || traits.reports_deviance);
}

}  // namespace

MetricAccumulator::MetricAccumulator(const Outcomes& outcomes, std::optional<Metric> only)
    : rows_(outcomes.predicted.size() / outcomes.width),
      sums_(names_of(Metric{}).size() * outcomes.width),
      weights_(sums_),
      means_(outcomes.width) {
  for (const auto& [metric, name] : names_of(Metric{})) {
    const bool wanted = !only || only == metric || (only == Metric::r2 && metric == Metric::rmse);
    if (!wanted || !applies(metric, outcomes)) continue;
    if (task_of(metric) == Task::classification) {
      add_classes(metric, outcomes);
    } else {
      for (std::size_t j = 0; j < outcomes.width; ++j) add_target(metric, outcomes, j);
    }
  }
  if (only || !applies(Metric::accuracy, outcomes)) return;
  confusion_.resize((outcomes.width + 1) * outcomes.width);
  for (std::size_t row = 0; row < rows_; ++row) {
    confusion_[actual_class(outcomes, row) * outcomes.width + predicted_class(outcomes, row)] +=
        weight_of(outcomes, row);
  }
}

void MetricAccumulator::add_target(Metric metric, const Outcomes& o, std::size_t target) {
  double first = 0;
  // Sums term(actual, predicted) over the rows that have this target, and returns the mean.
  const auto add = [&](const auto& term) {
    double sum = 0;
    double total = 0;
    for (std::size_t row = 0; row < rows_; ++row) {
      const double y = o.actual[row * o.width + target];
      if (std::isnan(y)) continue;
      if (total == 0) first = y;
      sum += weight_of(o, row) * term(y, o.predicted[row * o.width + target]);
      total += weight_of(o, row);
    }
    sums_[at(metric, target)] = sum;
    weights_[at(metric, target)] = total;
    return ratio_or_zero(sum, total);
  };
  if (metric == Metric::rmse) add([](double y, double p) { return square(y - p); });
  if (metric == Metric::mae) add([](double y, double p) { return std::abs(y - p); });
  if (metric == Metric::deviance)
    add([&](double y, double p) { return o.objective.deviance(y, p); });
  if (metric == Metric::rmsle) {
    add([](double y, double p) {
      return y < 0 ? kNoValue : square(std::log1p(y) - std::log1p(std::max(p, 0.0)));
    });
  }
  if (metric == Metric::r2) {
    // Measuring from the first value makes the variance of a constant target exactly zero.
    const double centre = add([&](double y, double /*p*/) { return y - first; });
    add([&](double y, double /*p*/) { return square(y - first - centre); });
    means_[target] = first + centre;
  }
}

void MetricAccumulator::add_classes(Metric metric, const Outcomes& o) {
  if (metric == Metric::auc) {
    for (std::size_t k = o.width == 2 ? 1 : 0; k < o.width; ++k) add_auc(o, k);
    return;
  }
  double sum = 0;
  double total = 0;
  for (std::size_t row = 0; row < rows_; ++row) {
    const std::size_t k = actual_class(o, row);
    const double p = k < o.width ? o.predicted[row * o.width + k] : 0;
    sum += weight_of(o, row) *
           (metric == Metric::accuracy
                ? static_cast<double>(predicted_class(o, row) == k)
                : -std::log(std::clamp(p, kLeastProbability, 1 - kLeastProbability)));
    total += weight_of(o, row);
  }
  sums_[at(metric, 0)] = sum;
  weights_[at(metric, 0)] = total;
}

// AUC is the chance that a row of class `k` outranks one of another class, with ties counting half.
void MetricAccumulator::add_auc(const Outcomes& o, std::size_t k) {
  struct Ranked {
    double probability, positive, negative;  // The last two are weights, and one of them is 0.
  };
  std::vector<Ranked> rows(rows_);
  for (std::size_t row = 0; row < rows_; ++row) {
    const double positive = actual_class(o, row) == k ? weight_of(o, row) : 0;
    rows[row] = {o.predicted[row * o.width + k], positive, weight_of(o, row) - positive};
    if (std::isnan(rows[row].probability)) return;
  }
  if (std::ranges::none_of(rows, &Ranked::positive)) return;
  std::ranges::sort(rows, {}, &Ranked::probability);
  double area = 0;
  double positives = 0;
  double negatives = 0;
  for (auto row = rows.begin(); row != rows.end();) {
    Ranked tied{row->probability, 0, 0};
    for (; row != rows.end() && row->probability == tied.probability; ++row) {
      tied.positive += row->positive;
      tied.negative += row->negative;
    }
    area += tied.positive * (negatives + tied.negative / 2);
    positives += tied.positive;
    negatives += tied.negative;
  }
  // Each part of a table then counts by the number of pairs that it ranked.
  sums_[at(Metric::auc, k)] = area;
  weights_[at(Metric::auc, k)] = positives * negatives;
}

MetricAccumulator& MetricAccumulator::operator+=(const MetricAccumulator& other) {
  if (rows_ == 0) return *this = other;
  if (other.rows_ == 0) return *this;
  // Two parts with different means have more variance together than apart.
  for (std::size_t j = 0; j < means_.size(); ++j) {
    const double existing = weights_[at(Metric::r2, j)];
    const double added = other.weights_[at(Metric::r2, j)];
    const double fraction = ratio_or_zero(added, existing + added);
    sums_[at(Metric::r2, j)] += square(other.means_[j] - means_[j]) * existing * fraction;
    means_[j] = std::lerp(means_[j], other.means_[j], fraction);
  }
  for (const auto part :
       {&MetricAccumulator::sums_, &MetricAccumulator::weights_, &MetricAccumulator::confusion_})
    std::ranges::transform(this->*part, other.*part, (this->*part).begin(), std::plus());
  rows_ += other.rows_;
  return *this;
}

// Several targets, or the classes of an AUC, each get a score, and those are averaged.
double MetricAccumulator::score(Metric metric) const {
  double sum = 0;
  double count = 0;
  for (std::size_t j = 0; j < means_.size(); ++j) {
    if (weights_[at(metric, j)] == 0) continue;
    const auto mean = [&](Metric of) { return sums_[at(of, j)] / weights_[at(of, j)]; };
    if (metric == Metric::r2) {
      sum += mean(metric) > 0 ? 1 - mean(Metric::rmse) / mean(metric) : kNoValue;
    } else {
      sum += metric == Metric::rmse || metric == Metric::rmsle ? std::sqrt(mean(metric))
                                                               : mean(metric);
    }
    ++count;
  }
  return count > 0 ? sum / count : kNoValue;
}

Scores MetricAccumulator::scores(std::span<const std::string> classes) const {
  Scores scores;
  const Task task = classes.empty() ? Task::regression : Task::classification;
  for (const auto& [metric, name] : names_of(Metric{})) {
    const bool optional = metric == Metric::rmsle || metric == Metric::deviance;
    if (task_of(metric) == task && !(optional && std::isnan(score(metric))))
      scores.metrics.emplace_back(name, score(metric));
  }
  const std::size_t width = classes.size();
  for (std::size_t k = 0; k < width; ++k) {
    double support = 0;
    double predicted = 0;  // Rows of unknown labels count here too, and so cost precision.
    for (std::size_t j = 0; j < width; ++j) support += confusion_[k * width + j];
    for (std::size_t j = 0; j <= width; ++j) predicted += confusion_[j * width + k];
    const double right = confusion_[k * width + k];
    scores.classes.push_back({.label = classes[k],
                              .precision = ratio_or_zero(right, predicted),
                              .recall = ratio_or_zero(right, support),
                              .f1 = ratio_or_zero(2 * right, predicted + support),
                              .support = support});
  }
  scores.confusion = confusion_;
  scores.confusion.resize(width * width);
  return scores;
}

void fields(Archive& archive, MetricAccumulator& accumulator) {
  archive("rows", accumulator.rows_);
  archive("sums", accumulator.sums_);
  archive("weights", accumulator.weights_);
  archive("means", accumulator.means_);
  archive("confusion", accumulator.confusion_);
}

}  // namespace tabmlp
