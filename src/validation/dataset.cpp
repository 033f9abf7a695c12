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
std::vector<Values> add_validation_table(Dataset& dataset, const Table& valid, ThreadPool& pool,
                                         const Context& context) {
  const Schema& schema = dataset.schema;
  const TargetColumns target_columns = read_targets(valid, schema, pool.size(), context);
  check_target_range(valid, target_columns, dataset);
  const Matrix<double> actual = dataset.target.actual(target_columns.targets);
  const auto offset = static_cast<std::uint32_t>(dataset.labels.rows());
  for (const std::uint32_t row : target_columns.rows) {
    if (dataset.target.is_classes() &&
        *actual[row] == static_cast<double>(dataset.target.width())) {
      fail("{}, {}: no training row has the class '{}'; add some, or remove this row",
           valid.source(), valid.place(row),
           target_columns.targets[0].labels[target_columns.targets[0].codes[row]]);
    }
    dataset.held_out.push_back(offset + row);
  }
  Labels& labels = dataset.labels;
  labels.actual.values.insert(labels.actual.values.end(), actual.values.begin(),
                              actual.values.end());
  labels.weights.insert(labels.weights.end(), target_columns.weights.begin(),
                        target_columns.weights.end());
  if (!labels.weights.empty()) labels.weights.resize(labels.rows(), 1);
  return read_values(valid, schema, schema.with_role(Role::feature), pool.size(), context);
}

void encode_forward_folds(Dataset& dataset, std::span<const Values> features, ThreadPool& pool,
                          const Context& context) {
  const auto folds = static_cast<std::size_t>(
      std::ranges::count_if(dataset.splits, [](const Split& s) { return !s.valid.empty(); }));
  const double bytes = static_cast<double>((folds + 1) * dataset.inputs.bytes());
  if (bytes > available_bytes()) {
    fail(
        "folds forward in time would need {:.1f} GB of memory and there are {:.1f}; use fewer "
        "--folds, "
        "or a sample of the rows",
        bytes / 1e9, available_bytes() / 1e9);
  }
  for (std::size_t fold = 0; fold < folds; ++fold) {
    dataset.forward_folds.push_back(
        encode(dataset, features, dataset.splits[fold].train, pool, {.cancel = context.cancel}));
  }
}

}  // namespace

std::vector<std::size_t> Dataset::deciding_folds(std::size_t split) const {
  const std::size_t end = forward_folds.empty() ? splits.size() : split;
  std::vector<std::size_t> folds;
  for (std::size_t other = 0; other < end; ++other) {
    if (other != split && !splits[other].valid.empty()) folds.push_back(other);
  }
  return folds;
}

Encoded encode(const Dataset& dataset, std::span<const Values> features, const Rows& rows,
               ThreadPool& pool, const Context& context) {
  Encoded encoded;
  encoded.encoder = fit_encoder(dataset.schema, features, rows, dataset.options, pool, context);
  encoded.encoder.append(features, encoded.inputs, pool, {}, context);
  encoded.target = dataset.target;
  encoded.target.fit_scales(dataset.labels.actual, rows, dataset.options);
  encoded.loss_factors = loss_factors(dataset, rows);
  encoded.targets = make_loss_targets(dataset.labels, encoded.target, encoded.loss_factors);
  return encoded;
}

Dataset prepare_dataset(const Table& table, const Table* valid, const Options& given,
                        ThreadPool& pool, const Context& context,
                        const std::optional<Sampling>& sampling) {
  if (given.target.empty()) fail<UsageError>("name the column to predict with --target");
  Dataset dataset;
  dataset.schema = infer_schema(table, resolve(given), context);
  dataset.options = complete_options(given, dataset.schema);
  dataset.metric = from_name<Metric>(*dataset.options.metric);
  const Schema& schema = dataset.schema;

  const auto valid_file = valid == nullptr ? read_validation(schema, given, context) : std::nullopt;
  if (valid_file) valid = &*valid_file;

  const TargetColumns target_columns =
      read_targets(table, schema, pool.size(), context, TargetUse::training);
  check_target_range(table, target_columns, dataset);
  dataset.usable = target_columns.rows.size();
  if (dataset.usable < 2) fail("{} has only one row to learn from", table.source());

  if (sampling) {
    dataset.sample_ratio =
        static_cast<double>(sampling->all_rows) / static_cast<double>(table.rows());
  }
  dataset.group_columns =
      choose_group_columns(table, schema, dataset.options, valid != nullptr, context);
  dataset.splitter =
      make_splitter(table, target_columns, sampling.value_or(Sampling{}).keys, dataset);
  const Rows candidates = hold_out(dataset, target_columns.rows, valid != nullptr, context);
  const std::vector<bool> dropped =
      rows_to_drop(table, schema, candidates, dataset.options, context);
  std::ranges::remove_copy_if(candidates, std::back_inserter(dataset.training),
                              [&](std::uint32_t row) { return dropped[row]; });
  if (dataset.training.empty())
    fail("no row is left to train on; loosen --drop-rows or --drop-outliers");

  dataset.target =
      make_target_transform(schema, target_columns.targets, target_columns.rows, dataset.options);
  dataset.labels = {dataset.target.actual(target_columns.targets), target_columns.weights};
  const auto features =
      read_values(table, schema, schema.with_role(Role::feature), pool.size(), context);
  const auto valid_features = valid != nullptr
                                  ? add_validation_table(dataset, *valid, pool, context)
                                  : std::vector<Values>();
  static_cast<Encoded&>(dataset) = encode(dataset, features, dataset.training, pool, context);
  if (dataset.encoder.shape().empty()) {
    fail("no column is left to learn from; `tabmlp inspect` shows how each one is read");
  }
  if (valid != nullptr) dataset.encoder.append(valid_features, dataset.inputs, pool);
  dataset.profiles =
      profile_columns(schema, dataset.encoder, features, dataset.training, dataset.options, pool);

  plan_splits(dataset, table, candidates, dropped, context);
  if (dataset.options.time && !dataset.options.fold_column && dataset.refits())
    encode_forward_folds(dataset, features, pool, context);
  context.throw_if_cancelled();

  dataset.warnings = data_warnings(schema, target_columns.targets, features, pool);
  if (auto warning = duplicates_warning(dataset, features, valid_features))
    dataset.warnings.push_back(std::move(*warning));
  for (const std::string& warning : dataset.warnings) context.warn(warning);
  if (!dataset.options.class_weight.empty()) {
    context.notice(
        "under --class-weight, probabilities are no longer frequencies: they overstate the classes "
        "of "
        "more weight");
  }
  if (valid == nullptr)
    dataset.forward_score = check_forward(dataset, features, target_columns, pool, context);
  return dataset;
}

}  // namespace tabmlp
