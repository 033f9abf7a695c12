#include "ensemble/predictor.h"

#include <algorithm>

#include "base/fail.h"
#include "base/machine.h"

#include "ensemble/parts.h"
#include "metrics/labels.h"

namespace tabmlp {
namespace {

// Lists counts by column, the largest first: "7 in a, 5 in b, 2 in c and 4 in 3 more columns".
std::string list_counts(std::vector<std::pair<std::size_t, std::string>> counts) {
  constexpr std::size_t kListed = 3;
  std::ranges::stable_sort(counts, std::greater(), [](const auto& entry) { return entry.first; });
  std::vector<std::string> items;
  std::size_t rest = 0;
  for (const auto& [count, name] : counts) {
    if (items.size() < kListed) {
      items.push_back(fmt::format("{} in {}", count, name));
    } else {
      rest += count;
    }
  }
  if (rest == 0) return join(items, ", ");
  return fmt::format("{} and {} in {}", join(items, ", "), rest,
                     counted(counts.size() - kListed, "more column"));
}

}  // namespace

void check_levels(const PredictOptions& options, bool classifier) {
  const std::vector<double>& levels = options.quantiles;
  if (options.interval && !(*options.interval > 0 && *options.interval < 1))
    fail<UsageError>("--interval must be between 0 and 1, such as 0.9, not {}", *options.interval);
  for (const double level : levels) {
    if (!(level > 0 && level < 1))
      fail<UsageError>("--quantiles must be between 0 and 1, such as 0.1,0.9, not {}", level);
    if (std::ranges::count(levels, level) > 1) fail<UsageError>("--quantiles has {} twice", level);
  }
  if (classifier && (options.interval || !levels.empty())) {
    fail<UsageError>("{} is for regression; for a classifier's uncertainty, use --proba",
                     options.interval ? "--interval" : "--quantiles");
  }
}

std::vector<double> levels_of(const PredictOptions& options, const Model& model) {
  check_levels(options, model.is_classifier());
  std::vector<double> levels = options.quantiles;
  if (options.interval)
    levels.insert(levels.end(), {(1 - *options.interval) / 2, (1 + *options.interval) / 2});
  if (!levels.empty() && model.parts().distribution.empty()) {
    fail<UsageError>(
        "{} needs a model that was validated; train it on 10 rows or more, without --holdout 0",
        options.interval ? "--interval" : "--quantiles");
  }
  return levels;
}

Predictor::Predictor(Model model, const PredictOptions& options)
    : model_(std::move(model)),
      options_(options),
      levels_(levels_of(options, model_)),
      pool_(threads_or_default(options.threads)),
      encoding_counts_(model_.parts().schema.with_role(Role::feature).size()),
      drift_(model_.parts().profiles) {}

Predictions Predictor::predict(const Table& table, const Context& context) {
  const ModelParts& parts = model_.parts();
  const auto features = read_values(table, parts.schema, parts.schema.with_role(Role::feature),
                                    pool_.size(), notices_);
  if (const auto source = parts.encoder.exposure)
    check_exposure(table, parts.schema, features[*source].numbers);
  drift_.add(features);
  Matrix<double> values(table.rows(), parts.target.width());
  Matrix<double> quantiles(table.rows(), values.width * levels_.size());
  parts.encoder.encode_in_parts(
      features, pool_, encoding_counts_, [&](std::size_t first, const Inputs& inputs) {
        ThreadPool one_thread(1);
        const std::vector<double> part =
            parts.predict(inputs, all_rows(inputs.rows), one_thread, context);
        std::ranges::copy(part, values[first]);
        if (!levels_.empty())
          std::ranges::copy(parts.distribution.quantiles(parts.target, inputs, part, levels_,
                                                         one_thread, context),
                            quantiles[first]);
      });
  Predictions predictions = parts.to_predictions(std::move(values.values));
  if (!levels_.empty()) add_quantiles(predictions, quantiles.values);
  return predictions;
}

void Predictor::add_quantiles(Predictions& predictions, std::span<const double> all) const {
  const ModelParts& parts = model_.parts();
  const std::size_t asked = options_.quantiles.size();
  for (std::size_t i = 0; i < predictions.values.size(); ++i) {
    const double* own = &all[i * levels_.size()];
    predictions.quantiles.insert(predictions.quantiles.end(), own, own + asked);
    if (!options_.interval) continue;
    const bool widens = widens_intervals(parts.target);
    const double value = predictions.values[i];
    predictions.low.push_back(widens ? std::min(own[asked], value) : own[asked]);
    predictions.high.push_back(widens ? std::max(own[asked + 1], value) : own[asked + 1]);
  }
}

void Predictor::report(const Context& context) const {
  notices_.report(context);
  const auto features = model_.parts().schema.with_role(Role::feature);
  const auto report_counts = [&](std::size_t EncodingCounts::*kind, std::string_view noun,
                                 std::string_view treatment) {
    std::vector<std::pair<std::size_t, std::string>> counts;
    std::size_t total = 0;
    for (std::size_t column = 0; column < features.size(); ++column) {
      const std::size_t count = encoding_counts_[column].*kind;
      if (count > 0) counts.emplace_back(count, features[column]->name);
      total += count;
    }
    if (total == 0) return;
    context.notice(fmt::format("{} {}: {}", counted(total, noun), treatment, list_counts(counts)));
  };
  report_counts(&EncodingCounts::missing_count, "missing value", "filled in");
  report_counts(&EncodingCounts::unseen, "cell",
                "with a level rare or unseen in training, taken as unknown");
  drift_.report(model_.parts().schema, encoding_counts_, context);
}

}  // namespace tabmlp
