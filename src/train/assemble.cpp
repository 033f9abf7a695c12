#include "train/assemble.h"

#include <algorithm>
#include <memory>

#include "base/fail.h"
#include "base/statistics.h"
#include "model/parts.h"
#include "options/resolve.h"
#include "train/blend.h"

namespace tabmlp {
namespace {

constexpr std::size_t kResidualQuantiles = 401;

void add_members(ModelParts& parts, const Problem& problem, Plan& plan, std::vector<Watch>& watches,
                 const Blend& blend) {
  const auto in_model = [&](const Split& split) { return split.valid.empty() == problem.refits(); };
  const auto per_setting = static_cast<double>(std::ranges::count_if(problem.splits, in_model));
  for (std::size_t index = 0; index < watches.size(); ++index) {
    Candidate& candidate = plan.candidates[index];
    Watch& watch = watches[index];
    parts.history.push_back({candidate.setting, static_cast<int>(candidate.split) + 1, watch.kept,
                             std::move(watch.points)});
    const std::size_t setting = index / problem.splits.size();
    if (!in_model(problem.splits[candidate.split]) || blend.shares[setting] == 0) continue;
    parts.members.push_back({candidate.setting, std::move(plan.learners[index].network),
                             std::move(watch.kept_weights), std::move(candidate.statistics),
                             blend.temperatures[setting], blend.shares[setting] / per_setting});
  }
  parts.prepare_passes();
}

// At the ranks that make an interval cover its share of new rows, however few rows gave it.
std::vector<double> residual_quantiles(const Problem& problem, RowSpan rows,
                                       std::span<const double> estimates) {
  const std::size_t width = problem.target.width();
  const auto count = static_cast<double>(rows.size());
  std::vector<double> quantiles;
  for (std::size_t j = 0; j < width; ++j) {
    std::vector<double> residuals;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      residuals.push_back(problem.target.scaled(problem.truth.actual[rows[i]][j], j) -
                          estimates[i * width + j]);
    }
    std::ranges::sort(residuals);
    for (std::size_t q = 0; q < kResidualQuantiles; ++q) {
      const double rank = static_cast<double>(q) / (kResidualQuantiles - 1) * (count + 1);
      quantiles.push_back(quantile(residuals, (rank - 1) / std::max(1.0, count - 1)));
    }
  }
  return quantiles;
}

// Scores held-out rows, or else every fold's. Returns the estimates for each row of the table.
std::vector<double> validate(ModelParts& parts, const Problem& problem, Blending& blending,
                             std::size_t table_rows, Team& team, const Context& context) {
  const TargetCode& target = problem.target;
  const std::size_t width = target.width();
  std::vector<double> by_table_row(table_rows * width, kNoValue);
  if (problem.method.empty()) return by_table_row;

  Validation& validation = parts.validation.emplace();
  Rows rows = problem.held_out;
  std::vector<double> estimates = parts.estimate(problem.inputs, rows, team, context);
  for (std::size_t split = 0; problem.held_out.empty() && split < problem.splits.size(); ++split) {
    const Rows& valid = problem.splits[split].valid;
    if (valid.empty()) continue;
    std::vector<double>& fold = blending.out_of_fold[split];
    parts.smooth(fold);
    rows.insert(rows.end(), valid.begin(), valid.end());
    estimates.insert(estimates.end(), fold.begin(), fold.end());
    target.finish(fold);
    validation.by_fold.push_back(problem.truth.select(valid).score(problem.metric, target, fold));
  }
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i] < table_rows)
      std::copy_n(&estimates[i * width], width, &by_table_row[rows[i] * width]);
  }
  if (!target.is_classes()) parts.residuals = residual_quantiles(problem, rows, estimates);

  target.finish(estimates);
  const Truth truth = problem.truth.select(rows);
  validation.method = problem.method;
  validation.rows = rows.size();
  validation.scores = truth.scores(target, estimates);
  validation.constant = truth.scores(
      target, problem.truth.select(problem.training).constant(target, problem.metric, rows.size()));
  return by_table_row;
}

}  // namespace

TrainedModel assemble_model(const Problem& problem, Plan plan, std::vector<Watch> watches,
                            std::size_t table_rows, std::size_t scored_rows, Team& team,
                            const Context& context) {
  auto parts = std::make_shared<ModelParts>();
  parts->options = without_run_options(problem.options);
  parts->schema = problem.schema;
  parts->encoder = problem.encoder;
  parts->target = problem.target;
  // Laplace's rule: n rows cannot show that a class is much rarer than one in n.
  if (problem.target.is_classes() && family_of(problem.options) == Family::tuned) {
    parts->smoothing =
        1 / (static_cast<double>(problem.training.size()) * problem.stands_for.value_or(1) + 1);
  }
  Blending blending = blend_settings(problem, watches, team);
  add_members(*parts, problem, plan, watches, blending.blend);

  TrainedModel model(parts);
  model.rows = problem.usable;
  model.out_of_fold =
      parts->to_predictions(validate(*parts, problem, blending, table_rows, team, context));
  const Rows sample = sample_rows(problem.training, scored_rows);
  std::vector<double> fitted = parts->estimate(problem.inputs, sample, team, context);
  problem.target.finish(fitted);
  model.training = problem.truth.select(sample).scores(problem.target, fitted);
  return model;
}

}  // namespace tabmlp
