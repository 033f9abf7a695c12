#include "metrics/loss_targets.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "objective/class_options.h"

namespace tabmlp {
namespace {

double loss_weight(const Labels& labels, const TargetTransform& target,
                   std::span<const double> factors, std::size_t row) {
  const double label = target.is_classes() ? *labels.actual[row] : 0;
  const bool known = label < static_cast<double>(factors.size());
  return known ? labels.weight_of(row) * labels.exposure_of(row) *
                     factors[static_cast<std::size_t>(label)]
               : 0;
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

}  // namespace

std::optional<std::string> target_out_of_range(const Table& table, const Schema& schema,
                                               const Options& options,
                                               const TargetColumns& target_columns) {
  const bool log_link = options.loss && traits_of(from_name<Loss>(*options.loss)).link == Link::log;
  const std::string needs = log_link                          ? "--loss " + *options.loss
                            : options.metric == "rmsle"       ? "--metric rmsle"
                            : options.target_scaling == "log" ? "--target-scaling log"
                                                              : "";
  if (needs.empty()) return std::nullopt;
  const bool takes_zero = options.loss != "gamma";
  const auto columns = schema.with_role(Role::target);
  for (std::size_t target = 0; target < columns.size(); ++target) {
    for (const std::uint32_t row : target_columns.rows) {
      const double y = target_columns.targets[target].numbers[row];
      if (std::isnan(y) || y > 0 || (y == 0 && takes_zero)) continue;
      return fmt::format("{}, {}, column '{}': {} needs targets {}; {}, or fix the row",
                         table.source(), table.place(row), columns[target]->name, needs,
                         takes_zero ? "of 0 or more" : "above 0",
                         y == 0 ? "use --loss tweedie" : "choose another");
    }
  }
  return std::nullopt;
}

void check_target_range(const Table& table, const Schema& schema, const Options& options,
                        const TargetColumns& target_columns) {
  if (const auto fault = target_out_of_range(table, schema, options, target_columns))
    throw Error(*fault);
}

std::vector<double> loss_factors(const Labels& labels, const TargetTransform& target,
                                 const Schema& schema, const Options& options, RowSpan rows) {
  if (labels.weights.empty() && labels.exposure.empty() && options.class_weight.empty()) return {};
  const bool balanced = options.class_weight.size() == 1 && options.class_weight[0] == "balanced";
  std::vector<double> factors =
      balanced ? balanced_weights(labels, target.width(), rows)
               : numbers_by_class(options.class_weight, "--class-weight",
                                  "'balanced' or items such as yes=3", target, schema);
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
      targets.values[row][j] =
          static_cast<float>(target.scaled(labels.actual[row][j] / labels.exposure_of(row), j));
    }
    if (!factors.empty())
      targets.weights.push_back(static_cast<float>(loss_weight(labels, target, factors, row)));
  }
  return targets;
}

}  // namespace tabmlp
