#include "metrics/accumulator.h"

#include <algorithm>
#include <cmath>

#include "tabmlp/context.h"

namespace tabmlp {
namespace {

constexpr double kLeastProbability = 1e-7;

double square(double x) { return x * x; }
double ratio_or_zero(double part, double whole) { return whole > 0 ? part / whole : 0; }
std::size_t actual_class(const Outcomes& o, std::size_t row) {
  return static_cast<int>(o.actual[row]);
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
  if (outcomes.objective.traits().task == Task::regression) {
    for (const auto& [metric, name] : names_of(Metric{})) {
      const bool wanted = !only || only == metric || (only == Metric::r2 && metric == Metric::rmse);
      for (std::size_t j = 0; wanted && applies(metric, outcomes) && j < outcomes.width; ++j)
        add_target(metric, outcomes, j);
    }
    return;
  }
  positive_ = outcomes.decision.positive_of(outcomes.width);
  if (!only || only == Metric::log_loss) add_log_loss(outcomes);
  if (!only || scores_labels(*only)) add_labels(outcomes, !only);
  for (std::size_t k = 0; (!only || scores_ranking(*only)) && k < outcomes.width; ++k) {
    if (outcomes.width > 2 || k == positive_) add_ranking(outcomes, k);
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
      sum += o.weight_of(row) * term(y, o.predicted[row * o.width + target]);
      total += o.weight_of(row);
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

void MetricAccumulator::add_log_loss(const Outcomes& o) {
  double sum = 0;
  double total = 0;
  for (std::size_t row = 0; row < rows_; ++row) {
    const std::size_t k = actual_class(o, row);
    const double p = k < o.width ? o.predicted[row * o.width + k] : 0;
    sum -= o.weight_of(row) * std::log(std::clamp(p, kLeastProbability, 1 - kLeastProbability));
    total += o.weight_of(row);
  }
  sums_[at(Metric::log_loss, 0)] = sum;
  weights_[at(Metric::log_loss, 0)] = total;
}

void MetricAccumulator::add_labels(const Outcomes& o, bool with_confusion) {
  counts_ = ClassCounts(o.width + 1);
  if (with_confusion) confusion_.resize((o.width + 1) * o.width);
  for (std::size_t row = 0; row < rows_; ++row) {
    const std::size_t label =
        o.labels.empty() ? o.decision(o.predicted.subspan(row * o.width, o.width)) : o.labels[row];
    counts_.add(actual_class(o, row), label, o.weight_of(row));
    if (with_confusion) confusion_[actual_class(o, row) * o.width + label] += o.weight_of(row);
  }
}

// AUC is the chance that a row of class `k` outranks one of another class, with ties counting half.
// Average precision is the mean, over the rows of that class, of the precision down to that row.
void MetricAccumulator::add_ranking(const Outcomes& o, std::size_t k) {
  struct Ranked {
    double probability, positive, negative;  // The last two are weights, and one of them is 0.
  };
  std::vector<Ranked> rows(rows_);
  for (std::size_t row = 0; row < rows_; ++row) {
    const double positive = actual_class(o, row) == k ? o.weight_of(row) : 0;
    rows[row] = {o.predicted[row * o.width + k], positive, o.weight_of(row) - positive};
    if (std::isnan(rows[row].probability)) return;
  }
  if (std::ranges::none_of(rows, &Ranked::positive)) return;
  std::ranges::sort(rows, std::greater(), &Ranked::probability);
  double area = 0;
  double precisions = 0;
  double positives = 0;
  double negatives = 0;
  for (auto row = rows.begin(); row != rows.end();) {
    Ranked tied{row->probability, 0, 0};
    for (; row != rows.end() && row->probability == tied.probability; ++row) {
      tied.positive += row->positive;
      tied.negative += row->negative;
    }
    area += tied.negative * (positives + tied.positive / 2);
    positives += tied.positive;
    negatives += tied.negative;
    precisions += tied.positive * ratio_or_zero(positives, positives + negatives);
  }
  // Each part of a table then counts by the number of pairs that it ranked.
  sums_[at(Metric::auc, k)] = area;
  weights_[at(Metric::auc, k)] = positives * negatives;
  if (positive_.value_or(k) != k) return;
  sums_[at(Metric::average_precision, k)] = precisions;
  weights_[at(Metric::average_precision, k)] = positives;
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
  for (const auto part : {&ClassCounts::right, &ClassCounts::actual, &ClassCounts::predicted})
    std::ranges::transform(counts_.*part, other.counts_.*part, (counts_.*part).begin(),
                           std::plus());
  rows_ += other.rows_;
  return *this;
}

// Several targets, or the classes of a ranking, each get a score, and those are averaged.
double MetricAccumulator::score(Metric metric) const {
  if (scores_labels(metric)) return counts_.score(metric, positive_);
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
  for (std::size_t k = 0; k < width; ++k)
    scores.classes.push_back(counts_.scores_of(k, classes[k]));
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
  archive("right", accumulator.counts_.right);
  archive("actual", accumulator.counts_.actual);
  archive("predicted", accumulator.counts_.predicted);
  archive("positive", accumulator.positive_);
}

}  // namespace tabmlp
