#include "train/problem.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/fail.h"
#include "features/open.h"
#include "options/resolve.h"
#include "train/loss_targets.h"
#include "train/row_filter.h"
#include "train/validation_plan.h"
#include "train/warnings.h"

namespace tabmlp {
namespace {

// Which options apply depends on the task, so they are resolved again once it is known.
Options complete_options(Options options, const Schema& schema) {
  const bool classes = schema.task == Task::classification;
  options.task = name_of(schema.task);
  options = resolve(options);
  if (!options.metric) options.metric = classes ? "log_loss" : "rmse";
  if (!options.loss && family_of(options) == Family::plain) {
    options.loss = classes ? "cross_entropy" : "mse";
  }
  if (is_for_classes(from_name<Metric>(*options.metric)) != classes) {
    fail<UsageError>("--metric {} does not apply to {}", *options.metric, *options.task);
  }
  if (options.loss && options.loss->ends_with("cross_entropy") != classes) {
    fail<UsageError>("--loss {} does not apply to {}", *options.loss, *options.task);
  }
  if (family_of(options) == Family::perceptron && !classes) {
    fail<UsageError>("the perceptron only classifies; for regression use --preset plain");
  }
  return options;
}

void add_validation_table(Problem& problem, const Table& valid, Team& team,
                          const Context& context) {
  const Schema& schema = problem.schema;
  const Labels labels = read_labels(valid, schema, team.size(), context);
  check_target_range(valid, labels, problem);
  const Matrix<double> actual = problem.target.actual(labels.targets);
  const auto offset = static_cast<std::uint32_t>(problem.inputs.rows);
  for (const std::uint32_t row : labels.rows) {
    if (problem.target.is_classes() &&
        *actual[row] == static_cast<double>(problem.target.width())) {
      fail("{}, {}: no training row has the class '{}'; add some, or remove this row",
           valid.source(), valid.place(row),
           labels.targets[0].labels[labels.targets[0].codes[row]]);
    }
    problem.held_out.push_back(offset + row);
  }
  problem.encoder.append(
      read_values(valid, schema, schema.with_role(Role::feature), team.size(), context),
      problem.inputs, team);

  Truth& truth = problem.truth;
  truth.actual.values.insert(truth.actual.values.end(), actual.values.begin(), actual.values.end());
  truth.weights.insert(truth.weights.end(), labels.weights.begin(), labels.weights.end());
  if (!truth.weights.empty()) truth.weights.resize(problem.inputs.rows, 1);
}

}  // namespace

Problem prepare_problem(const Table& table, const Table* valid, const Options& given, Team& team,
                        const Context& context, const std::optional<Sampling>& sampling) {
  if (given.target.empty()) fail<UsageError>("name the column to predict with --target");
  Problem problem;
  problem.schema = infer_schema(table, resolve(given), context);
  problem.options = complete_options(given, problem.schema);
  problem.metric = from_name<Metric>(*problem.options.metric);
  const Schema& schema = problem.schema;

  const auto valid_file = valid == nullptr ? read_validation(schema, given, context) : std::nullopt;
  if (valid_file) valid = &*valid_file;

  const Labels labels = read_labels(table, schema, team.size(), context);
  check_target_range(table, labels, problem);
  problem.usable = labels.rows.size();
  if (problem.usable < 2) fail("{} has only one row to learn from", table.source());

  if (sampling) {
    problem.stands_for =
        static_cast<double>(sampling->all_rows) / static_cast<double>(table.rows());
  }
  problem.splitter =
      make_splitter(table, labels, sampling.value_or(Sampling{}).keys, problem, context);
  const Rows candidates = hold_out(problem, labels.rows, valid != nullptr, context);
  const std::vector<bool> dropped =
      rows_to_drop(table, schema, candidates, problem.options, context);
  std::ranges::remove_copy_if(candidates, std::back_inserter(problem.training),
                              [&](std::uint32_t row) { return dropped[row]; });
  if (problem.training.empty())
    fail("no row is left to train on; loosen --drop-rows or --drop-outliers");

  problem.target =
      fit_target_code(schema, labels.targets, labels.rows, problem.training, problem.options);
  problem.truth = {problem.target.actual(labels.targets), labels.weights};
  {
    const auto features = schema.with_role(Role::feature);
    const auto columns = read_values(table, schema, features, team.size(), context);
    problem.encoder =
        fit_encoder(schema, columns, problem.training, problem.options, team, context);
    problem.encoder.append(columns, problem.inputs, team, {}, context);
    warn_of_leaks(problem, columns, team, context);
  }
  if (valid != nullptr) add_validation_table(problem, *valid, team, context);
  problem.targets = make_loss_targets(problem.truth, problem.target, loss_factors(problem));

  plan_splits(problem, table, candidates, dropped, context);
  context.throw_if_cancelled();
  warn_of_duplicates(problem, context);
  return problem;
}

}  // namespace tabmlp
