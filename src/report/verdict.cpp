// The "Verdict" section: the model's score beside its baselines, with hints and warnings in words.

#include <algorithm>
#include <cmath>

#include "analysis/statistics.h"
#include "base/display.h"
#include "ensemble/describe.h"
#include "report/sections.h"

namespace tabmlp::html {
namespace {

constexpr std::size_t kMostSentences = 30;
constexpr std::size_t kFewRows = 100;

// Words the comparison of two scores as errors, such as "12% less than a constant's".
std::string compare_errors(Metric metric, double score, double other, std::string_view name) {
  const double ratio = as_error(metric, score) / as_error(metric, other);
  if (!std::isfinite(ratio) || std::abs(ratio - 1) < 0.01)
    return fmt::format("about the same as {}", name);
  return fmt::format("{:.0f}% {} than {}", 100 * std::abs(1 - ratio), ratio < 1 ? "less" : "more",
                     name);
}

// Returns hints on how to interpret or improve the score. Anything that makes the score wrong is
// reported by training, as a warning. A comparison with a score that is NaN is false, so a missing
// baseline gives no hint.
std::vector<std::string> hints(const Model& model, const Verdict& verdict, double fold_deviation) {
  const auto metric = from_name<Metric>(model.metric());
  const Validation& validation = verdict.validation;
  const double error = as_error(metric, validation.scores[model.metric()]);
  std::vector<std::string> found;
  if (error > 1.02 * as_error(metric, verdict.linear)) {
    found.emplace_back("a linear model does better, and may be all that this table needs");
  }
  if (as_error(metric, verdict.training) < error / 4) {
    found.push_back(fmt::format(
        "it scores {} on its own training rows, far better than on new ones: more rows or "
        "more dropout may help",
        number_text(verdict.training)));
  }
  if (fold_deviation > error / 3)
    found.emplace_back("the folds disagree widely, so the score is uncertain");
  if (validation.rows < kFewRows) {
    found.push_back(fmt::format("the score rests on only {}", counted(validation.rows, "row")));
  }
  for (const ClassScores& scores : validation.scores.classes) {
    if (scores.support > 0 && scores.recall == 0) {
      found.push_back(
          fmt::format("the class '{}' is never predicted rightly; --costs or --metric "
                      "balanced_accuracy may help",
                      scores.label));
    }
  }
  return found;
}

// Messages come in lower case and without a full stop, so this makes each into a sentence.
void add_sentences(Page& page, std::span<const std::string> sentences, const char* style) {
  for (std::string sentence : sentences.first(std::min(sentences.size(), kMostSentences))) {
    if (sentence[0] >= 'a' && sentence[0] <= 'z')
      sentence[0] = static_cast<char>(sentence[0] - 'a' + 'A');
    page.paragraph(sentence + '.', style);
  }
  if (sentences.size() > kMostSentences) {
    page.paragraph(fmt::format("And {} more like these.", sentences.size() - kMostSentences),
                   "note");
  }
}

}  // namespace

void add_verdict(Page& page, const Model& model, const Verdict& verdict) {
  const std::string& name = model.metric();
  const auto metric = from_name<Metric>(name);
  const Validation& validation = verdict.validation;
  const double score = validation.scores[name];
  const double fold_deviation = statistics_of({validation.by_fold, {}, {}, {}}).deviation;
  const bool has_linear = !std::isnan(verdict.linear);

  std::vector<std::vector<std::string>> tiles = {
      {"This model's " + name,
       number_text(score) +
           (std::isnan(fold_deviation) ? "" : " ± " + number_text(fold_deviation, 2)),
       validation.method}};
  for (const auto& [title, other_score, rows] : verdict.others)
    tiles.push_back({title, number_text(other_score), rows});
  if (const auto& forward = validation.forward)
    tiles.push_back({"On later rows", number_text(forward->score),
                     "a quick model's, forward in " + forward->column});
  if (has_linear)
    tiles.push_back({"A linear model's", number_text(verdict.linear), verdict.linear_method});
  tiles.push_back(
      {"A constant's", number_text(validation.constant[name]),
       model.options().exposure ? "the same rate for every row" : "the same answer for every row"});
  const char* other = model.is_classifier() ? (name == "accuracy" ? "auc" : "accuracy")
                      : name == "r2"        ? "mae"
                                            : "r2";
  if (const auto& quantile = model.options().quantile) {
    tiles.push_back({"It predicts the quantile", number_text(*quantile), "and not the mean"});
  } else {
    tiles.push_back({fmt::format("This model's {}", other), number_text(validation.scores[other]),
                     counted(validation.rows, "row")});
  }

  page.section("Verdict");
  page.boxes("tiles", tiles);
  page.paragraph(fmt::format(
      "On {}, the model's error is {}{}. {} {} is better.", verdict.scored_on,
      compare_errors(metric, score, validation.constant[name], "a constant's"),
      has_linear ? " and " + compare_errors(metric, score, verdict.linear, "a linear model's") : "",
      higher_is_better(metric) ? "Higher" : "Lower", name));
  if (const std::string rule = describe_decision(model); !rule.empty()) page.paragraph(rule);
  add_sentences(page, hints(model, verdict, fold_deviation), "note");
}

void add_warnings(Page& page, std::span<const std::string> warnings) {
  add_sentences(page, warnings, "warning");
}

}  // namespace tabmlp::html
