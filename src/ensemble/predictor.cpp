#include "ensemble/predictor.h"

#include <algorithm>

#include "base/fail.h"
#include "base/machine.h"
#include "base/statistics.h"
#include "ensemble/parts.h"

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

void refuse_class_interval() {
  fail<UsageError>("--interval is for regression; for a classifier's uncertainty, use --proba");
}

Predictor::Predictor(Model model, const PredictOptions& options)
    : model_(std::move(model)),
      options_(options),
      pool_(threads_or_default(options.threads)),
      encoding_counts_(model_.parts().schema.with_role(Role::feature).size()),
      drift_(model_.parts().profiles) {
  if (!options.interval) return;
  if (!(*options.interval > 0 && *options.interval < 1)) {
    fail<UsageError>("--interval must be between 0 and 1, not {}", *options.interval);
  }
  if (model_.is_classifier()) refuse_class_interval();
  if (model_.parts().residuals.empty()) {
    fail<UsageError>("--interval needs a model that was validated; train it without --holdout 0");
  }
}

Predictions Predictor::predict(const Table& table, const Context& context) {
  const ModelParts& parts = model_.parts();
  Inputs inputs;
  {
    const auto features = read_values(table, parts.schema, parts.schema.with_role(Role::feature),
                                      pool_.size(), notices_);
    drift_.add(features);
    parts.encoder.append(features, inputs, pool_, encoding_counts_, context);
  }
  const std::vector<double> estimates =
      parts.raw_estimates(inputs, all_rows(inputs.rows), pool_, context);
  std::vector<double> values = estimates;
  parts.finish(values);
  Predictions predictions = parts.to_predictions(std::move(values));
  if (options_.interval) add_intervals(predictions, estimates);
  return predictions;
}

// An interval is the estimate plus two quantiles of the validation residuals, which leave out the
// same fraction on each side. If need be, it is widened to contain the prediction, unless that
// is itself a quantile, which may well lie outside.
void Predictor::add_intervals(Predictions& predictions,
                              const std::vector<double>& estimates) const {
  const ModelParts& parts = model_.parts();
  const std::size_t width = parts.target.width();
  const std::size_t count = parts.residuals.size() / width;
  predictions.low = predictions.high = estimates;
  for (std::size_t target = 0; target < width; ++target) {
    const auto residuals = std::span(parts.residuals).subspan(target * count, count);
    const double slack = parts.target.objective.loss == Loss::pinball ? HUGE_VAL : 0;
    const double below = std::min(slack, quantile(residuals, (1 - *options_.interval) / 2));
    const double above = std::max(-slack, quantile(residuals, (1 + *options_.interval) / 2));
    for (std::size_t i = target; i < estimates.size(); i += width) {
      predictions.low[i] += below;
      predictions.high[i] += above;
    }
  }
  parts.target.finish(predictions.low);
  parts.target.finish(predictions.high);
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
