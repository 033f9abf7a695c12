#include "tabmlp/report.h"

#include <algorithm>
#include <cmath>

#include "base/machine.h"
#include "model/parts.h"
#include "options/resolve.h"
#include "report/sections.h"

namespace tabmlp {
namespace {

using namespace html;

constexpr std::size_t kBaselineSteps = 400;
constexpr std::int64_t kBaselineBatch = 128;

// A network with no hidden layer, on the model's columns and, unless `own_folds`, its splits.
Options linear_options(const Model& model, const Sample& sample, bool own_folds) {
  const Options& saved = model.options();
  Options options;
  for (const OptionInfo& info : all_options()) {
    if (info.group == OptionGroup::goal || info.name == "na_values" || info.name == "date_format" ||
        info.name == "target" || info.name == "seed") {
      info.copy(saved, options);
    }
  }
  for (const std::string& name : sample.table.names()) {
    const auto column =
        std::ranges::find(sample.schema.columns, sample.table.find(name),
                          [&](const ColumnSchema& c) { return sample.table.find(c.name); });
    const Role role = column == sample.schema.columns.end() ? Role::unused : column->role;
    if (role == Role::weight) options.weight = name;
    if (role == Role::id || role == Role::unused) options.ignore.push_back(name);
    if (role == Role::feature && column->type == ColumnType::categorical)
      options.categorical.push_back(name);
    if (role == Role::feature && column->type == ColumnType::text) options.text.push_back(name);
  }
  options = merge(options, own_folds ? Options{.folds = 5}
                                     : Options{.folds = saved.folds,
                                               .holdout = saved.holdout,
                                               .fold_column = saved.fold_column,
                                               .group = saved.group,
                                               .time = saved.time});
  std::erase_if(options.ignore, [&](const std::string& name) {
    return name == options.group || name == options.fold_column;
  });
  if (model.parts().target.logarithm) options.target_scaling = "log";
  const std::size_t epochs = ceil_div<std::size_t>(
      kBaselineSteps * kBaselineBatch, std::max<std::size_t>(sample.rows.size(), kBaselineBatch));
  return merge(options, {.max_vocabulary = 10'000,
                         .preset = "plain",
                         .hidden = std::vector<int>{},
                         .init = "normal",
                         .init_std = 0,
                         .lr = model.is_classifier() ? 0.05 : 0.01,
                         .weight_decay = 1 / static_cast<double>(sample.rows.size()),
                         .schedule = "cosine",
                         .epochs = epochs,
                         .batch_size = kBaselineBatch});
}

void add_linear_baseline(Verdict& verdict, const Model& model, const Sample& sample, bool own_folds,
                         const Table* valid, int threads, const Context& context) {
  try {
    const TrainedModel linear =
        train(sample.table, merge(linear_options(model, sample, own_folds), {.threads = threads}),
              {.cancel = context.cancel}, valid);
    if (!linear.validation()) return;
    verdict.linear = linear.validation()->scores[model.metric()];
    verdict.linear_method = linear.validation()->method;
    if (own_folds || sample.rows.size() < sample.whole_rows)
      verdict.linear_method += " of " + counted(sample.rows.size(), "row");
  } catch (const Interrupted&) {
    throw;
  } catch (const Error&) {
    // Too few rows or classes for a model of their own; the page does without.
  }
}

// `predicted` has a row for each of the sample's, or of the whole table's; NaN marks one that was
// not predicted.
Results results_of(const Model& model, const Sample& sample, const std::vector<double>& predicted,
                   bool of_whole_table) {
  const ModelParts& parts = model.parts();
  const std::size_t width = parts.target.width();
  const Labels labels = read_labels(sample.table, parts.schema, 1, {});
  Results results;
  for (const std::uint32_t row : labels.rows) {
    const double* first = &predicted[(of_whole_table ? sample.rows[row] : row) * width];
    if (std::isnan(*first)) continue;
    results.rows.push_back(row);
    results.predicted.insert(results.predicted.end(), first, first + width);
  }
  results.truth = Truth{parts.target.actual(labels.targets), labels.weights}.select(results.rows);
  return results;
}

Results predict_sample(const Model& model, const Sample& sample, int threads,
                       const Context& context) {
  return results_of(
      model, sample,
      model.predict(sample.table, {.threads = threads}, {.cancel = context.cancel}).values, false);
}

Verdict verdict_of(const Model& model, const Results& results, std::string scored_on) {
  const TargetCode& target = model.parts().target;
  const std::vector<double> constant =
      results.truth.constant(target, from_name<Metric>(model.metric()), results.rows.size());
  return {std::move(scored_on),
          {"on these rows",
           results.rows.size(),
           results.truth.scores(target, results.predicted),
           results.truth.scores(target, constant),
           {}}};
}

std::string full_page(const Model& model, const Verdict& verdict, const Sample& data,
                      const Sample& scored, const Results& results, const ReportOptions& options,
                      const Context& context) {
  Team team(threads_or_default(options.threads));
  const Inspection inspection =
      inspect(data.table, data.schema, team.size(), {.cancel = context.cancel});
  Page page(fmt::format("Predicting {}", join(model.targets(), ", ")));
  add_verdict(page, model, verdict);
  add_warnings(page, options.warnings);
  if (!options.others.empty()) add_comparison(page, options.others);
  if (!results.rows.empty()) {
    page.section("Results");
    page.paragraph(fmt::format("On {}.", verdict.scored_on), "note");
    model.is_classifier() ? add_classification(page, model, results)
                          : add_regression(page, model, scored, results);
  }
  const std::vector<std::size_t> ranked = add_data(page, data, inspection, &model);
  add_warnings(page, inspection.warnings);
  page.section("Network");
  add_network(page, model);
  add_training(page, model);
  add_inside(page, model, scored, ranked, team, context);
  return page.finish();
}

}  // namespace

std::string report(const Model& model, const Table& labelled, const ReportOptions& options,
                   const Context& context) {
  const int threads = threads_or_default(options.threads);
  const Sample sample(labelled, model.parts().schema);
  const Results results = predict_sample(model, sample, threads, context);
  Verdict verdict = verdict_of(
      model, results, fmt::format("{} of {}", counted(results.rows.size(), "row"), sample.name));
  add_linear_baseline(verdict, model, sample, true, nullptr, threads, context);
  return full_page(model, verdict, sample, sample, results, options, context);
}

std::string training_report(const TrainedModel& model, const Table& table,
                            const ReportOptions& options, const Context& context,
                            const Table* valid) {
  const int threads = threads_or_default(options.threads);
  const Sample data(table, model.parts().schema);
  const Sample scored = valid != nullptr ? Sample(*valid, model.parts().schema) : data;
  const Results results = model.validation() && valid == nullptr
                              ? results_of(model, data, model.out_of_fold.values, true)
                              : predict_sample(model, scored, threads, context);
  if (!model.validation()) {
    const Verdict verdict = verdict_of(
        model, results, "its own training rows, which flatter it, as nothing was held out");
    return full_page(model, verdict, data, scored, results, options, context);
  }
  Verdict verdict{"rows that it did not train on", *model.validation(),
                  model.training[model.metric()]};
  add_linear_baseline(verdict, model, data, false, valid != nullptr ? &scored.table : nullptr,
                      threads, context);
  return full_page(model, verdict, data, scored, results, options, context);
}

std::string data_report(const Table& table, const Options& options, const Context& context) {
  const Sample sample(table, infer_schema(table, options, context));
  const Inspection inspection =
      inspect(sample.table, sample.schema, threads_or_default(options.threads), context);
  Page page(sample.name);
  add_warnings(page, inspection.warnings);
  add_data(page, sample, inspection, nullptr);
  return page.finish();
}

std::string models_report(const std::vector<NamedModel>& models) {
  Page page(models.size() == 1 ? models[0].name : counted(models.size(), "model"));
  if (models.size() > 1) add_comparison(page, models);
  for (const auto& [name, model] : models) {
    if (models.size() == 1 && model.validation())
      add_verdict(page, model, {"rows that it did not train on", *model.validation()});
    page.section(models.size() == 1 ? "Network" : name);
    add_network(page, model);
    if (models.size() == 1) add_training(page, model);
  }
  return page.finish();
}

}  // namespace tabmlp
