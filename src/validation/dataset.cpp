#include "validation/dataset.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/fail.h"
#include "base/machine.h"
#include "ensemble/forward_check.h"
#include "options/resolve.h"
#include "schema/open.h"
#include "validation/data_warnings.h"
#include "validation/duplicates.h"
#include "validation/loss_targets.h"
#include "validation/row_filter.h"
#include "validation/validation_plan.h"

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

// Adds the table's labels to the problem's, and returns its features.
std::vector<Values> add_validation_table(Problem& problem, const Table& valid, Team& team,
                                         const Context& context) {
  const Schema& schema = problem.schema;
  const Labels labels = read_labels(valid, schema, team.size(), context);
  check_target_range(valid, labels, problem);
  const Matrix<double> actual = problem.target.actual(labels.targets);
  const auto offset = static_cast<std::uint32_t>(problem.truth.rows());
  for (const std::uint32_t row : labels.rows) {
    if (problem.target.is_classes() &&
        *actual[row] == static_cast<double>(problem.target.width())) {
      fail("{}, {}: no training row has the class '{}'; add some, or remove this row",
           valid.source(), valid.place(row),
           labels.targets[0].labels[labels.targets[0].codes[row]]);
    }
    problem.held_out.push_back(offset + row);
  }
  Truth& truth = problem.truth;
  truth.actual.values.insert(truth.actual.values.end(), actual.values.begin(), actual.values.end());
  truth.weights.insert(truth.weights.end(), labels.weights.begin(), labels.weights.end());
  if (!truth.weights.empty()) truth.weights.resize(truth.rows(), 1);
  return read_values(valid, schema, schema.with_role(Role::feature), team.size(), context);
}

void encode_forward_folds(Problem& problem, std::span<const Values> features, Team& team,
                          const Context& context) {
  const auto folds = static_cast<std::size_t>(
      std::ranges::count_if(problem.splits, [](const Split& s) { return !s.valid.empty(); }));
  const double bytes = static_cast<double>((folds + 1) * problem.inputs.bytes());
  if (bytes > available_bytes()) {
    fail(
        "folds forward in time would need {:.1f} GB of memory and there are {:.1f}; use fewer "
        "--folds, "
        "or a sample of the rows",
        bytes / 1e9, available_bytes() / 1e9);
  }
  for (std::size_t fold = 0; fold < folds; ++fold) {
    problem.forward_folds.push_back(
        encode(problem, features, problem.splits[fold].train, team, {.cancel = context.cancel}));
  }
}

}  // namespace

std::vector<std::size_t> Problem::deciding_folds(std::size_t split) const {
  const std::size_t end = forward_folds.empty() ? splits.size() : split;
  std::vector<std::size_t> folds;
  for (std::size_t other = 0; other < end; ++other) {
    if (other != split && !splits[other].valid.empty()) folds.push_back(other);
  }
  return folds;
}

Encoded encode(const Problem& problem, std::span<const Values> features, const Rows& rows,
               Team& team, const Context& context) {
  Encoded encoded;
  encoded.encoder = fit_encoder(problem.schema, features, rows, problem.options, team, context);
  encoded.encoder.append(features, encoded.inputs, team, {}, context);
  encoded.target = problem.target;
  encoded.target.fit_scales(problem.truth.actual, rows, problem.options);
  encoded.loss_factors = loss_factors(problem, rows);
  encoded.targets = make_loss_targets(problem.truth, encoded.target, encoded.loss_factors);
  return encoded;
}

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

  const Labels labels = read_labels(table, schema, team.size(), context, LabelUse::training);
  check_target_range(table, labels, problem);
  problem.usable = labels.rows.size();
  if (problem.usable < 2) fail("{} has only one row to learn from", table.source());

  if (sampling) {
    problem.stands_for =
        static_cast<double>(sampling->all_rows) / static_cast<double>(table.rows());
  }
  problem.group_columns =
      choose_group_columns(table, schema, problem.options, valid != nullptr, context);
  problem.splitter = make_splitter(table, labels, sampling.value_or(Sampling{}).keys, problem);
  const Rows candidates = hold_out(problem, labels.rows, valid != nullptr, context);
  const std::vector<bool> dropped =
      rows_to_drop(table, schema, candidates, problem.options, context);
  std::ranges::remove_copy_if(candidates, std::back_inserter(problem.training),
                              [&](std::uint32_t row) { return dropped[row]; });
  if (problem.training.empty())
    fail("no row is left to train on; loosen --drop-rows or --drop-outliers");

  problem.target = make_target_code(schema, labels.targets, labels.rows, problem.options);
  problem.truth = {problem.target.actual(labels.targets), labels.weights};
  const auto features =
      read_values(table, schema, schema.with_role(Role::feature), team.size(), context);
  const auto valid_features = valid != nullptr
                                  ? add_validation_table(problem, *valid, team, context)
                                  : std::vector<Values>();
  static_cast<Encoded&>(problem) = encode(problem, features, problem.training, team, context);
  if (problem.encoder.shape().empty()) {
    fail("no column is left to learn from; `tabmlp inspect` shows how each one is read");
  }
  if (valid != nullptr) problem.encoder.append(valid_features, problem.inputs, team);
  problem.profiles =
      profile_columns(schema, problem.encoder, features, problem.training, problem.options, team);

  plan_splits(problem, table, candidates, dropped, context);
  if (problem.options.time && !problem.options.fold_column && problem.refits())
    encode_forward_folds(problem, features, team, context);
  context.throw_if_cancelled();

  problem.warnings = data_warnings(schema, labels.targets, features, team);
  if (auto warning = duplicates_warning(problem, features, valid_features))
    problem.warnings.push_back(std::move(*warning));
  for (const std::string& warning : problem.warnings) context.warn(warning);
  if (!problem.options.class_weight.empty()) {
    context.notice(
        "under --class-weight, probabilities are no longer frequencies: they overstate the classes "
        "of "
        "more weight");
  }
  if (valid == nullptr)
    problem.forward_score = check_forward(problem, features, labels, team, context);
  return problem;
}

}  // namespace tabmlp
