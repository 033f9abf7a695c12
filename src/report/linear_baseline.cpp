#include "report/linear_baseline.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/buffer.h"
#include "base/strings.h"
#include "ensemble/fit.h"
#include "ensemble/parts.h"

namespace tabmlp {
namespace {

using namespace html;

// The number of epochs is chosen to give about this many steps, whatever the size of the sample.
constexpr std::size_t kBaselineSteps = 400;
constexpr std::int64_t kBaselineBatch = 128;

// Returns the options for a network with no hidden layer, in which each column has the role that it
// has in `model`.
Options linear_options(const Model& model, const Sample& sample, bool new_folds) {
  const Options& saved = model.options();
  Options options = merge(
      goal_options(saved),
      {.na_values = saved.na_values, .date_format = saved.date_format, .target = saved.target});
  for (const std::string& name : sample.table.names()) {
    const auto column =
        std::ranges::find(sample.schema.columns, sample.table.find(name),
                          [&](const ColumnSchema& c) { return sample.table.find(c.name); });
    const Role role = column == sample.schema.columns.end() ? Role::unused : column->role;
    if (role == Role::weight) options.weight = name;
    if (role == Role::id) options.id.push_back(name);
    if (role == Role::unused) options.ignore.push_back(name);
    if (role == Role::feature && column->type == ColumnType::categorical)
      options.categorical.push_back(name);
    if (role == Role::feature && column->type == ColumnType::text) options.text.push_back(name);
  }
  const auto if_present = [&](const option::Text& name) {
    return name && sample.table.find(*name) ? name : std::nullopt;
  };
  options = merge(options, new_folds ? Options{.folds = 5,
                                               .group = if_present(saved.group),
                                               .time = if_present(saved.time)}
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
  return merge(options, {.max_vocabulary = std::min<std::int64_t>(*saved.max_vocabulary, 30'000),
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

// Trains linear models with several weight decays, and records the best score in the verdict.
void search_penalty(Verdict& verdict, const Table& table, Options options, const Table* valid,
                    const Context& context) {
  const double usual_penalty = *options.weight_decay;
  const auto metric = from_name<Metric>(*options.metric);
  double least = HUGE_VAL;
  // Tries the usual weight decay times 10^exponent, and says whether that lowered the error by 1%.
  const auto improves = [&](int exponent) {
    options.weight_decay = usual_penalty * std::pow(10, exponent);
    const auto validation =
        fit_model(table, options, {.cancel = context.cancel}, valid).validation();
    if (!validation) return false;
    const double score = validation->scores[*options.metric];
    const double error = as_error(metric, score);
    if (!(error >= as_error(metric, verdict.linear))) {
      verdict.linear = score;
      verdict.linear_method = validation->method;
    }
    return error < 0.99 * std::exchange(least, std::min(least, error));
  };
  // Try weaker penalties and, if those do not help, stronger ones.
  if (!improves(0)) return;
  if (improves(-1)) {
    improves(-2);
  } else if (improves(1)) {
    improves(2);
  }
}

}  // namespace

void add_linear_baseline(Verdict& verdict, const Model& model, const Sample& sample, bool new_folds,
                         const Table* valid, int threads, const Context& context) {
  try {
    const Options options = merge(linear_options(model, sample, new_folds), {.threads = threads});
    search_penalty(verdict, sample.table, options, valid, context);
    // Most pairs of words occur once, and no penalty makes up for so many useless inputs.
    if (!options.text.empty() && options.ngrams > 1)
      search_penalty(verdict, sample.table, merge(options, {.ngrams = 1}), valid, context);
    if (new_folds || sample.rows.size() < sample.whole_rows)
      verdict.linear_method += " of " + counted(sample.rows.size(), "row");
  } catch (const Interrupted&) {
    throw;
  } catch (const Error&) {
    // The sample may have too few rows or classes to train on. The report then has no linear
    // baseline.
  }
}

}  // namespace tabmlp
