#include "metrics/loss_targets.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>

#include "base/fail.h"

namespace tabmlp {
namespace {

double loss_weight(const Labels& labels, const TargetTransform& target,
                   std::span<const double> factors, std::size_t row) {
  const double label = target.is_classes() ? *labels.actual[row] : 0;
  const bool known = label < static_cast<double>(factors.size());
  return known ? labels.weight_of(row) * factors[static_cast<std::size_t>(label)] : 0;
}

// As in scikit-learn, "balanced" gives every class the same total weight.
std::vector<double> balanced_weights(const Labels& labels, std::size_t classes, RowSpan rows) {
  std::vector<double> weights(classes);
  for (const std::uint32_t row : rows) {
    weights[static_cast<std::size_t>(*labels.actual[row])] += labels.weight_of(row);
  }
  for (double& weight : weights) weight = weight > 0 ? 1 / weight : 0;
  return weights;
}

std::vector<double> class_weights(const option::Names& items, const TargetTransform& target,
                                  const Schema& schema) {
  std::vector<double> weights(target.width(), 1);
  for (const std::string_view item : items) {
    const std::size_t equals = item.rfind('=');
    const std::string_view number = trim(item.substr(equals + 1));
    double weight = -1;
    const auto parsed = fast_float::from_chars(number.begin(), number.end(), weight);
    if (equals == std::string::npos || parsed.ptr != number.end() || !(weight >= 0) ||
        std::isinf(weight)) {
      fail<UsageError>("--class-weight takes 'balanced' or items such as yes=3, not '{}'", item);
    }
    const std::string_view label = item.substr(0, equals);
    const auto found =
        std::ranges::find(target.class_keys, level_key(*schema.with_role(Role::target)[0], label));
    if (found == target.class_keys.end()) {
      fail<UsageError>("--class-weight names '{}', but the classes are {}", label,
                       join(target.class_labels, ", "));
    }
    weights[found - target.class_keys.begin()] = weight;
  }
  return weights;
}

}  // namespace

void check_target_range(const Table& table, const Schema& schema, const Options& options,
                        const TargetColumns& target_columns) {
  const bool log_link = options.loss && traits_of(from_name<Loss>(*options.loss)).link == Link::log;
  const std::string needs = options.metric == "rmsle"         ? "--metric rmsle"
                            : log_link                        ? "--loss " + *options.loss
                            : options.target_scaling == "log" ? "--target-scaling log"
                                                              : "";
  if (needs.empty()) return;
  const auto columns = schema.with_role(Role::target);
  for (std::size_t target = 0; target < columns.size(); ++target) {
    for (const std::uint32_t row : target_columns.rows) {
      if (!(target_columns.targets[target].numbers[row] < 0)) continue;
      fail("{}, {}, column '{}': {} needs targets of 0 or more; choose another, or fix the row",
           table.source(), table.place(row), columns[target]->name, needs);
    }
  }
}

std::vector<double> loss_factors(const Labels& labels, const TargetTransform& target,
                                 const Schema& schema, const Options& options, RowSpan rows) {
  if (labels.weights.empty() && options.class_weight.empty()) return {};
  const bool balanced = options.class_weight.size() == 1 && options.class_weight[0] == "balanced";
  std::vector<double> factors = balanced ? balanced_weights(labels, target.width(), rows)
                                         : class_weights(options.class_weight, target, schema);
  double mean = 0;
  for (const std::uint32_t row : rows) {
    mean += loss_weight(labels, target, factors, row) / static_cast<double>(rows.size());
  }
  if (mean == 0) fail<UsageError>("--class-weight leaves no row with any weight");
  for (double& factor : factors) factor /= mean;
  return factors;
}

Targets make_loss_targets(const Labels& labels, const TargetTransform& target,
                          std::span<const double> factors) {
  const std::size_t rows = labels.rows();
  Targets targets{Matrix<float>(rows, labels.actual.width), {}};
  for (std::size_t row = 0; row < rows; ++row) {
    for (std::size_t j = 0; j < labels.actual.width; ++j) {
      targets.values[row][j] = static_cast<float>(target.scaled(labels.actual[row][j], j));
    }
    if (!factors.empty())
      targets.weights.push_back(static_cast<float>(loss_weight(labels, target, factors, row)));
  }
  return targets;
}

}  // namespace tabmlp
