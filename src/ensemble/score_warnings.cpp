#include "ensemble/score_warnings.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/display.h"
#include "metrics/scores.h"
#include "options/resolve.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

constexpr double kNoGain = 0.99;       // of a constant's error
constexpr double kFitsItsRows = 0.85;  // likewise, on the training rows
constexpr std::size_t kFewestRowsToJudge = 30;

// Class weights are meant to trade log-loss and accuracy away, and leave only the ranking to judge.
std::string judging_metric(const Model& model) {
  return model.options().class_weight.empty() ? model.metric() : "auc";
}

double share_of_constant(const std::string& name, const Scores& scores, const Scores& constant) {
  const auto metric = from_name<Metric>(name);
  return as_error(metric, scores[name]) / as_error(metric, constant[name]);
}

std::string against_constant(const std::string& name, const Scores& scores,
                             const Scores& constant) {
  return fmt::format("does {} than a constant ({} {} against {})",
                     share_of_constant(name, scores, constant) > 1 ? "worse" : "no better", name,
                     number_text(scores[name]), number_text(constant[name]));
}

std::optional<std::string> no_gain_warning(const TrainedModel& model,
                                           const Scores& training_constant) {
  const std::string name = judging_metric(model);
  const auto& validation = model.validation();
  const Scores& scores = validation ? validation->scores : model.training;
  const Scores& constant = validation ? validation->constant : training_constant;
  const double share = share_of_constant(name, scores, constant);
  if (!(share > kNoGain)) return std::nullopt;

  const std::string verdict = "the model " + against_constant(name, scores, constant);
  const Family family = family_of(model.options());
  if (model.options().time && share > 1 / kNoGain) {
    return verdict +
           " on later rows; if the target has a trend, predict its change from one period to the "
           "next";
  }
  if (family == Family::tuned)
    return verdict + ": these columns may not predict the target; add some that do";
  if (share_of_constant(name, model.training, training_constant) < kFitsItsRows) {
    return fmt::format(
        "{}, because it is overfitting: it scores {} on its own training rows. Use {}--preset "
        "default",
        verdict, number_text(model.training[name]),
        family == Family::plain ? "--patience 5 --restore-best, fewer --epochs, --dropout or "
                                : "");
  }
  return verdict +
         ", even on its training rows; try another --lr, more --epochs or --preset default";
}

}  // namespace

std::vector<std::string> training_warnings(const TrainedModel& model,
                                           const Scores& training_constant) {
  std::vector<std::string> warnings;
  const auto& validation = model.validation();
  if (validation && validation->forward) {
    const auto& [column, score] = *validation->forward;
    warnings.push_back(
        fmt::format("the validation {} of {}{} only for rows from the same period. A quick "
                    "model of the earlier "
                    "rows by {} scores {} on the latest ones, so expect about that on later rows; "
                    "to validate on "
                    "those, name the column in --time",
                    model.metric(), number_text(validation->scores[model.metric()]),
                    model.is_classifier() ? " holds" : " and the intervals hold", quote(column),
                    number_text(score)));
  }
  if (auto warning = no_gain_warning(model, training_constant))
    warnings.push_back(std::move(*warning));
  const double wrong = 1 - model.training["accuracy"];
  if (family_of(model.options()) == Family::perceptron && wrong > 0) {
    warnings.push_back(fmt::format(
        "the perceptron did not converge: it misclassifies {:.3g}% of its training rows, whose "
        "classes may not be linearly separable. --preset plain adds hidden layers",
        100 * wrong));
  }
  return warnings;
}

std::optional<std::string> evaluation_warning(const Model& model, const Validation& result) {
  const std::string name = judging_metric(model);
  if (result.rows < kFewestRowsToJudge ||
      !(share_of_constant(name, result.scores, result.constant) > 1))
    return std::nullopt;
  return fmt::format(
      "on these rows the model {}; check that they mean what the training rows did, or train on "
      "rows like them",
      against_constant(name, result.scores, result.constant));
}

}  // namespace tabmlp
