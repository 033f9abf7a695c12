#include "validation/loss_targets.h"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>

#include "base/fail.h"

namespace tabmlp {
namespace {

double row_weight(const Labels& labels, std::size_t row) {
  return labels.weights.empty() ? 1 : labels.weights[row];
}

double loss_weight(const Labels& labels, const TargetTransform& target,
                   std::span<const double> factors, std::size_t row) {
  const double label = target.is_classes() ? *labels.actual[row] : 0;
  const bool known = label < static_cast<double>(factors.size());
  return known ? row_weight(labels, row) * factors[static_cast<std::size_t>(label)] : 0;
}

// As scikit-learn's: every class then weighs the same in all.
std::vector<double> balanced_weights(const Dataset& dataset, RowSpan rows) {
  std::vector<double> weights(dataset.target.width());
  for (const std::uint32_t row : rows) {
    weights[static_cast<std::size_t>(*dataset.labels.actual[row])] +=
        row_weight(dataset.labels, row);
  }
  for (double& weight : weights) weight = weight > 0 ? 1 / weight : 0;
  return weights;
}

std::vector<double> class_weights(const Dataset& dataset, RowSpan rows) {
  const option::Names& items = dataset.options.class_weight;
  if (items.size() == 1 && items[0] == "balanced") return balanced_weights(dataset, rows);
  const TargetTransform& target = dataset.target;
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
    const auto found = std::ranges::find(
        target.class_keys, level_key(*dataset.schema.with_role(Role::target)[0], label));
    if (found == target.class_keys.end()) {
      fail<UsageError>("--class-weight names '{}', but the classes are {}", label,
                       join(target.class_labels, ", "));
    }
    weights[found - target.class_keys.begin()] = weight;
  }
  return weights;
}

}  // namespace

void check_target_range(const Table& table, const TargetColumns& target_columns,
                        const Dataset& dataset) {
  const Options& options = dataset.options;
  const char* needs = options.metric == "rmsle"         ? "--metric rmsle"
                      : options.loss == "poisson"       ? "--loss poisson"
                      : options.target_scaling == "log" ? "--target-scaling log"
                                                        : nullptr;
  const auto columns = dataset.schema.with_role(Role::target);
  for (std::size_t target = 0; needs != nullptr && target < columns.size(); ++target) {
    for (const std::uint32_t row : target_columns.rows) {
      if (!(target_columns.targets[target].numbers[row] < 0)) continue;
      fail("{}, {}, column '{}': {} needs targets of 0 or more; choose another, or fix the row",
           table.source(), table.place(row), columns[target]->name, needs);
    }
  }
}

std::vector<double> loss_factors(const Dataset& dataset, RowSpan rows) {
  const Labels& labels = dataset.labels;
  if (labels.weights.empty() && dataset.options.class_weight.empty()) return {};
  std::vector<double> factors = class_weights(dataset, rows);
  double mean = 0;
  for (const std::uint32_t row : rows) {
    mean += loss_weight(labels, dataset.target, factors, row) / static_cast<double>(rows.size());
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
