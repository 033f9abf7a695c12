#include "export/output_columns.h"

#include <algorithm>
#include <cmath>

#include "base/fail.h"
#include "ensemble/predictor.h"
#include "metrics/metric.h"
#include "objective/class_options.h"
#include "table/cells.h"
#include "table/reader.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

using Kind = OutputColumn::Kind;
using Columns = std::vector<OutputColumn>;

OutputColumn copy_of(const std::string& name, const Table& input, std::string_view wanted_by) {
  const Column* column = input.find(name);
  if (column == nullptr) {
    const std::string closest = closest_word(name, input.names());
    fail<UsageError>("{} has no column {}, which {}{}", input.source(), quote(name), wanted_by,
                     closest.empty() ? "" : fmt::format("; did you mean {}?", quote(closest)));
  }
  require_readable(input, *column, "convert it, or leave it out");
  return {name, Kind::copy, 0, column->name()};
}

Columns predicted_columns(const Schema& schema, const TargetTransform& target,
                          const OutputOptions& options, bool proba) {
  Columns columns;
  const auto targets = schema.with_role(Role::target);
  for (std::size_t j = 0; j < targets.size(); ++j) {
    const std::string& name = targets[j]->name;
    columns.push_back({name, target.is_classes() ? Kind::label : Kind::value, j});
    if (options.interval)
      columns.insert(columns.end(),
                     {{name + "_low", Kind::low, j}, {name + "_high", Kind::high, j}});
    std::size_t index = j * options.quantiles.size();
    for (const double level : options.quantiles)
      columns.push_back({fmt::format("{}_q{}", name, level), Kind::quantile, index++});
  }
  for (std::size_t k = 0; proba && k < target.class_labels.size(); ++k)
    columns.push_back({targets[0]->name + "_" + target.class_labels[k], Kind::probability, k});
  return columns;
}

// Gives each column of a sample submission, after the first, what its name and its cells call for.
class SampleColumns {
 public:
  SampleColumns(const Schema& schema, const TargetTransform& target, const Table& sample)
      : schema_(schema), target_(target), sample_(sample) {}

  [[nodiscard]] OutputColumn of_several(const Column& column) const {
    const std::string& name = column.name();
    if (const auto j = target_named(column))
      return {name, target_.is_classes() ? Kind::label : Kind::value, *j};
    if (const auto k = class_named(name)) return {name, Kind::probability, *k};
    std::vector<std::string> names = target_.class_labels;
    for (const ColumnSchema* each : targets_) names.push_back(each->name);
    fail<UsageError>(
        "{}: the model predicts nothing for the column {}; after the id, each must be named as one "
        "of {}",
        sample_.source(), quote(name), join_some(quote_each(names)));
  }

  // A single column may have any name.
  [[nodiscard]] OutputColumn only(const Column& column, std::optional<bool> proba,
                                  bool by_metric) const {
    const std::string& name = column.name();
    if (!target_.is_classes())
      return targets_.size() == 1 ? OutputColumn{name, Kind::value} : of_several(column);
    const bool of_class = !target_named(column) && class_named(name);
    const auto k = of_class ? class_named(name) : target_.decision.positive_of(target_.width());
    const bool by_name =
        of_class || (k && !target_named(column) && ascii_lower(name).starts_with("prob"));
    const bool implied =
        (by_metric && k) || (by_name && !holds_words(column)) || holds_probabilities(column);
    if (!proba.value_or(implied)) return {name, Kind::label};
    if (k) return {name, Kind::probability, *k};
    fail<UsageError>(
        "{} has one column for the probabilities of {} classes; train with --positive to choose "
        "one, or pass --no-proba for labels",
        sample_.source(), target_.width());
  }

  [[nodiscard]] std::optional<std::size_t> target_named(const Column& column) const {
    for (std::size_t j = 0; j < targets_.size(); ++j) {
      if (sample_.find(targets_[j]->name) == &column) return j;
    }
    return std::nullopt;
  }

 private:
  // The name is a class, or ends in one, as Status_CL does.
  [[nodiscard]] std::optional<std::size_t> class_named(std::string_view name) const {
    for (std::size_t start = 0; target_.is_classes() && start < name.size();) {
      if (const auto k = find_class(name.substr(start), target_, schema_)) return k;
      start = std::min(name.find_first_of("_ ", start), name.size()) + 1;
    }
    return std::nullopt;
  }

  static bool holds_words(const Column& column) {
    return column.rows() > 0 && column.cells()[0].is_word() && !column.text(0).empty();
  }

  // A number stands for a probability if it is a fraction, if all are written as 0.0, or if two
  // classes are words. It does not if a class is spelled like that, as half stars are.
  [[nodiscard]] bool holds_probabilities(const Column& column) const {
    const std::vector<std::string>& labels = target_.class_labels;
    const std::vector<double> numbers = read_silently(sample_, {}, {.name = column.name()}).numbers;
    const bool zeros = std::ranges::all_of(numbers, [](double x) { return x == 0; });
    const bool words = labels.size() == 2 && std::ranges::none_of(labels, [](auto& label) {
                         return plain_number(label).style == 0;
                       });
    for (std::size_t row = 0; row < numbers.size(); ++row) {
      const std::string text = column.text(row);
      if (std::isnan(numbers[row]) || std::ranges::count(labels, text) > 0) continue;
      const bool decimals = text.find_first_of(".,") != std::string::npos;
      if (numbers[row] != std::floor(numbers[row]) || (zeros && decimals)) return true;
      if (words && !find_class(text, target_, schema_)) return true;
    }
    return false;
  }

  const Schema& schema_;
  const TargetTransform& target_;
  const Table& sample_;
  const std::vector<const ColumnSchema*> targets_ = schema_.with_role(Role::target);
};

Columns columns_of_sample(const Schema& schema, const TargetTransform& target, const Table& input,
                          const OutputOptions& options, bool by_metric, const Context& context) {
  if (options.interval || !options.quantiles.empty() || !options.keep.empty())
    fail<UsageError>(
        "--sample-submission sets all columns, so it takes no --interval, --quantiles or --keep");
  // Classes such as 0 and 1 may be the names, so the first row cannot be told from data by its
  // looks.
  const Table sample =
      TableReader(options.sample_submission.value(), {.no_header = false}, context).next().value();
  const std::vector<Column>& given = sample.columns();
  if (given.size() < 2)
    fail<UsageError>("{} needs an id column, and then one or more for predictions",
                     sample.source());
  const SampleColumns reader(schema, target, sample);
  if (reader.target_named(given[0]))
    fail<UsageError>("{} starts with the target {}; put its id column first", sample.source(),
                     quote(given[0].name()));
  Columns columns = {
      copy_of(given[0].name(), input,
              "is the first of the sample submission; give its id column that name, or add one")};
  for (const Column& column : std::span(given).subspan(1))
    columns.push_back(given.size() == 2 ? reader.only(column, options.proba, by_metric)
                                        : reader.of_several(column));
  const auto probabilities =
      static_cast<std::size_t>(std::ranges::count(columns, Kind::probability, &OutputColumn::kind));
  if (given.size() == 2 && target.is_classes()) {
    const auto& [name, kind, index, source] = columns[1];
    context.notice(kind == Kind::label
                       ? fmt::format("the column {} gets labels (--proba overrides)", quote(name))
                       : fmt::format("the column {} gets the probability of {}", quote(name),
                                     quote(target.class_labels[index])));
  } else if (probabilities > 1 && probabilities < target.width()) {
    context.warn(
        fmt::format("{} has columns for only {} of the {} classes, so its probabilities will not "
                    "add up to 1; check that it is for this table",
                    sample.source(), probabilities, target.width()));
  }
  return columns;
}

}  // namespace

bool needs_probabilities(const std::optional<std::string>& metric) {
  if (!metric) return false;
  const auto scored = from_name<Metric>(*metric);
  return scored == Metric::log_loss || scores_ranking(scored);
}

Columns choose_columns(const Schema& schema, const TargetTransform& target, const Table& input,
                       const OutputOptions& options, bool by_metric, const Context& context) {
  check_levels(options, target.is_classes());
  if (options.proba == true && !target.is_classes())
    fail<UsageError>(
        "--proba is for classification; for a regression's uncertainty, use --interval");
  if (options.sample_submission)
    return columns_of_sample(schema, target, input, options, by_metric, context);

  Columns columns;
  for (const auto& [name, column] : schema.ids_in(input))
    columns.push_back({name, Kind::copy, 0, column->name()});
  const Columns predicted =
      predicted_columns(schema, target, options, options.proba.value_or(by_metric));
  for (const std::string& name : options.keep) {
    OutputColumn kept = copy_of(name, input, "--keep names");
    if (std::ranges::count(columns, kept.source, &OutputColumn::source) > 0) continue;
    // The true target is often kept beside its prediction, which has the same name.
    while (std::ranges::count(predicted, kept.name, &OutputColumn::name) +
               std::ranges::count(columns, kept.name, &OutputColumn::name) >
           0)
      kept.name += "_input";
    columns.push_back(kept);
  }
  columns.insert(columns.end(), predicted.begin(), predicted.end());
  return columns;
}

}  // namespace tabmlp
