#include "ensemble/validate.h"

#include <algorithm>
#include <cmath>

#include "base/statistics.h"
#include "metrics/tune_decision.h"

namespace tabmlp {
namespace {

// The rows of one fold or of the hold-out.
struct Scored {
  const Predicted& predicted;
  // It was not tuned on these rows, unless they are a plain network's only split.
  Decision decision;
  RowSpan known;  // The rows that a constant prediction may learn from.
};

std::vector<Scored> scored_parts(const Decision& decision, const Dataset& dataset,
                                 const Unseen& unseen) {
  const ValidationPlan& plan = dataset.plan;
  if (!plan.held_out.empty()) return {{unseen.held_out, decision, plan.training}};
  std::vector<Scored> parts;
  for (std::size_t index = 0; index < plan.folds.size(); ++index) {
    const Fold& fold = plan.folds[index];
    if (fold.role != FoldRole::validation) continue;
    parts.push_back({unseen.by_fold[index], decision_on(dataset, unseen, fold.deciders),
                     fold.forward ? fold.train : plan.training});
  }
  return parts;
}

// `labels` is empty if `target`'s own decision gives them.
MetricAccumulator accumulate(const Dataset& dataset, const TargetTransform& target, RowSpan rows,
                             std::span<const double> values, std::span<const std::int32_t> labels,
                             std::optional<Metric> only = {}) {
  const Labels actual = dataset.labels.select(rows);
  Outcomes outcomes = actual.outcomes(target, values);
  outcomes.labels = labels;
  return MetricAccumulator(outcomes, only);
}

// R2 and rankings compare rows with each other. Over several periods at once they would give credit
// for knowing each period's general level, so forward folds are scored one by one and averaged.
Scores scores_of(const Dataset& dataset, const TargetTransform& target,
                 std::span<const Scored> parts, const Predicted& all,
                 std::span<const std::int32_t> labels) {
  Scores scores =
      accumulate(dataset, target, all.rows, all.values, labels).scores(target.class_labels);
  for (auto& [name, value] : scores.metrics) {
    const auto metric = from_name<Metric>(name);
    if (!dataset.plan.folds[0].forward || (metric != Metric::r2 && !scores_ranking(metric)))
      continue;
    std::vector<double> each;
    std::span<const double> rest = all.values;
    for (const Scored& part : parts) {
      const auto& [rows, values] = part.predicted;
      const double score =
          dataset.labels.select(rows).score(metric, target, rest.first(values.size()));
      if (!std::isnan(score)) each.push_back(score);
      rest = rest.subspan(values.size());
    }
    value = spread_of(each).mean;
  }
  return scores;
}

}  // namespace

Decision decision_on(const Dataset& dataset, const Unseen& unseen,
                     std::span<const std::size_t> folds) {
  const TargetTransform& target = dataset.encoded().target;
  if (!is_tunable(dataset.metric, target.decision)) return target.decision;
  const Predicted all = unseen.of_folds(folds);
  return tune_decision(dataset.metric,
                       dataset.labels.select(all.rows).outcomes(target, all.values));
}

Predictions validate(ModelParts& model, const Dataset& dataset, const Unseen& unseen,
                     std::size_t table_rows) {
  const TargetTransform& target = model.target;
  const std::size_t width = target.width();
  Predictions by_table_row = model.to_predictions(std::vector(table_rows * width, kNoValue));
  if (dataset.plan.method.empty()) return by_table_row;

  Validation& validation = model.validation.emplace();
  const std::vector<Scored> parts = scored_parts(target.decision, dataset, unseen);
  Predicted all;
  Predicted constant;
  std::vector<std::int32_t> all_labels;
  for (const Scored& part : parts) {
    const auto& [rows, values] = part.predicted;
    all.append(part.predicted);
    constant.append({rows, dataset.labels.select(part.known)
                               .constant(target, dataset.metric, dataset.labels.select(rows))});
    std::vector<std::int32_t> labels;
    for (std::size_t at = 0; target.is_classes() && at < values.size(); at += width)
      labels.push_back(static_cast<std::int32_t>(part.decision({&values[at], width})));
    all_labels.insert(all_labels.end(), labels.begin(), labels.end());
    if (!dataset.plan.held_out.empty()) continue;
    validation.by_fold.push_back(
        accumulate(dataset, target, rows, values, labels, dataset.metric).score(dataset.metric));
  }
  for (std::size_t i = 0; i < all.rows.size(); ++i) {
    if (all.rows[i] >= table_rows) continue;
    std::copy_n(&all.values[i * width], width, &by_table_row.values[all.rows[i] * width]);
    if (target.is_classes()) by_table_row.labels[all.rows[i]] = all_labels[i];
  }
  validation.method = dataset.plan.method;
  validation.rows = all.rows.size();
  validation.scores = scores_of(dataset, target, parts, all, all_labels);
  validation.constant =
      scores_of(dataset, for_constant(target, dataset.metric), parts, constant, {});
  return by_table_row;
}

}  // namespace tabmlp
