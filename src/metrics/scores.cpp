#include "metrics/scores.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "tabmlp/context.h"

namespace tabmlp {
namespace {

constexpr double kLeastProbability = 1e-7;

std::size_t row_count(const Outcomes& o) { return o.predicted.size() / o.width; }
double weight_of(const Outcomes& o, std::size_t row) {
  return o.weights.empty() ? 1 : o.weights[row];
}
double square(double x) { return x * x; }

// The weighted mean of term(row); NaN if no row has weight.
template <class Term>
double mean_over_rows(const Outcomes& o, const Term& term) {
  const std::size_t rows = row_count(o);
  double sum = 0;
  if (o.weights.empty()) {
    for (std::size_t row = 0; row < rows; ++row) sum += term(row);
    return sum / static_cast<double>(rows);
  }
  double total = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    sum += o.weights[row] * term(row);
    total += o.weights[row];
  }
  return sum / total;
}

std::size_t actual_class(const Outcomes& o, std::size_t row) {
  return static_cast<int>(o.actual[row]);
}

inline std::size_t predicted_class(const Outcomes& o, std::size_t row) {
  const double* p = &o.predicted[row * o.width];
  if (o.width == 2) return p[1] > p[0] ? 1 : 0;
  std::size_t best = 0;
  for (std::size_t k = 1; k < o.width; ++k) best = p[k] > p[best] ? k : best;
  return best;
}

double log_loss(const Outcomes& o) {
  return mean_over_rows(o, [&](std::size_t row) {
    const std::size_t k = actual_class(o, row);
    const double p = k < o.width ? o.predicted[row * o.width + k] : 0;
    return -std::log(std::clamp(p, kLeastProbability, 1 - kLeastProbability));
  });
}

double auc(const Outcomes& o) {
  if (o.width == 2) return class_auc(o, 1);
  std::vector<double> support(o.width + 1);
  for (std::size_t row = 0; row < row_count(o); ++row) {
    support[actual_class(o, row)] += weight_of(o, row);
  }
  double sum = 0;
  double present = 0;
  for (std::size_t k = 0; k < o.width; ++k) {
    if (support[k] == 0) continue;
    sum += class_auc(o, k);
    ++present;
  }
  return sum / present;
}

void add_metric(Scores& scores, Metric metric, const Outcomes& outcomes) {
  scores.metrics.emplace_back(name_of(metric), score(metric, outcomes));
}

bool has_values(const Outcomes& o, std::size_t target) {
  for (std::size_t at = target; at < o.actual.size(); at += o.width) {
    if (!std::isnan(o.actual[at])) return true;
  }
  return false;
}

double ratio_or_zero(double part, double whole) { return whole > 0 ? part / whole : 0; }

}  // namespace

double target_score(Metric metric, const Outcomes& o, std::size_t target) {
  double first = kNoValue;
  const auto mean = [&](const auto& term) {
    double sum = 0;
    double total = 0;
    for (std::size_t row = 0, rows = row_count(o); row < rows; ++row) {
      const double y = o.actual[row * o.width + target];
      if (std::isnan(y)) continue;
      if (total == 0) first = y;
      sum += weight_of(o, row) * term(y, o.predicted[row * o.width + target]);
      total += weight_of(o, row);
    }
    return sum / total;
  };
  if (metric == Metric::mae) return mean([](double y, double p) { return std::abs(y - p); });
  if (metric == Metric::rmsle) {
    return std::sqrt(mean([](double y, double p) {
      return y < 0 ? kNoValue : square(std::log1p(y) - std::log1p(std::max(p, 0.0)));
    }));
  }
  const double error = mean([](double y, double p) { return square(y - p); });
  if (metric == Metric::rmse) return std::sqrt(error);
  // Measured from the first value, a constant target's variance is exactly zero.
  const double centre = mean([&](double y, double /*p*/) { return y - first; });
  const double variance = mean([&](double y, double /*p*/) { return square(y - first - centre); });
  return variance > 0 ? 1 - error / variance : kNoValue;
}

double class_auc(const Outcomes& o, std::size_t k) {
  struct Ranked {
    double probability, inside, outside;  // the last two are weights
  };
  std::vector<Ranked> rows(row_count(o));
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const double weight = weight_of(o, row);
    const double inside = actual_class(o, row) == k ? weight : 0;
    rows[row] = {o.predicted[row * o.width + k], inside, weight - inside};
    if (std::isnan(rows[row].probability)) return kNoValue;
  }
  std::ranges::sort(rows, {}, &Ranked::probability);
  double area = 0;
  double positives = 0;
  double negatives = 0;
  for (auto row = rows.begin(); row != rows.end();) {
    Ranked tied{row->probability, 0, 0};
    for (; row != rows.end() && row->probability == tied.probability; ++row) {
      tied.inside += row->inside;
      tied.outside += row->outside;
    }
    area += tied.inside * (negatives + tied.outside / 2);
    positives += tied.inside;
    negatives += tied.outside;
  }
  return area / (positives * negatives);
}

ClassScores class_scores(std::span<const double> confusion, std::span<const std::string> labels,
                         std::size_t k, double called) {
  const std::size_t width = labels.size();
  double support = 0;
  for (std::size_t j = 0; j < width; ++j) support += confusion[k * width + j];
  const double right = confusion[k * width + k];
  return {.label = labels[k],
          .precision = ratio_or_zero(right, called),
          .recall = ratio_or_zero(right, support),
          .f1 = ratio_or_zero(2 * right, called + support),
          .support = support};
}

double score(Metric metric, const Outcomes& outcomes) {
  if (outcomes.actual.empty()) return kNoValue;
  if (metric == Metric::log_loss) return log_loss(outcomes);
  if (metric == Metric::auc) return auc(outcomes);
  if (metric == Metric::accuracy) {
    return mean_over_rows(outcomes, [&](std::size_t row) {
      return static_cast<double>(predicted_class(outcomes, row) == actual_class(outcomes, row));
    });
  }
  double sum = 0;
  double scored = 0;
  for (std::size_t target = 0; target < outcomes.width; ++target) {
    if (!has_values(outcomes, target)) continue;
    sum += target_score(metric, outcomes, target);
    ++scored;
  }
  return sum / scored;
}

Scores regression_scores(const Outcomes& outcomes) {
  Scores scores;
  for (const Metric metric : {Metric::rmse, Metric::mae, Metric::r2}) {
    add_metric(scores, metric, outcomes);
  }
  if (std::ranges::none_of(outcomes.actual, [](double y) { return y < 0; })) {
    add_metric(scores, Metric::rmsle, outcomes);
  }
  return scores;
}

Scores classification_scores(const Outcomes& outcomes, std::span<const std::string> labels) {
  Scores scores;
  for (const Metric metric : {Metric::log_loss, Metric::accuracy, Metric::auc}) {
    add_metric(scores, metric, outcomes);
  }
  const std::size_t width = outcomes.width;
  scores.confusion.resize(width * width);
  std::vector<double> called(width);  // counts rows of unseen labels too, which cost precision
  for (std::size_t row = 0; row < row_count(outcomes); ++row) {
    const std::size_t actual = actual_class(outcomes, row);
    const std::size_t predicted = predicted_class(outcomes, row);
    called[predicted] += weight_of(outcomes, row);
    if (actual < width) scores.confusion[actual * width + predicted] += weight_of(outcomes, row);
  }
  for (std::size_t k = 0; k < width; ++k) {
    scores.classes.push_back(class_scores(scores.confusion, labels.first(width), k, called[k]));
  }
  return scores;
}

double Scores::operator[](std::string_view metric) const {
  for (const auto& [name, value] : metrics) {
    if (name == metric) return value;
  }
  return kNoValue;
}

void fields(Archive& archive, ClassScores& scores) {
  archive("label", scores.label);
  archive("precision", scores.precision);
  archive("recall", scores.recall);
  archive("f1", scores.f1);
  archive("support", scores.support);
}

void fields(Archive& archive, Scores& scores) {
  for (const auto& [listed, name] : names_of(Metric{})) {
    std::optional<double> value;
    for (const auto& metric : scores.metrics) {
      if (metric.first == name) value = metric.second;
    }
    archive(name, value);
    if (archive.loading() && value) scores.metrics.emplace_back(name, *value);
  }
  archive("classes", scores.classes);
  archive("confusion", scores.confusion);
  archive.require(scores.confusion.size() == scores.classes.size() * scores.classes.size(),
                  "confusion");
}

}  // namespace tabmlp
