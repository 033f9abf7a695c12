#include "analysis/probe.h"

#include <algorithm>

#include "base/fail.h"
#include "base/statistics.h"

namespace tabmlp {
namespace {

constexpr double kFewestRows = 100;
// If the budget allows the whole ensemble fewer rows than this, only the heaviest member is probed.
constexpr double kFewestRowsForBlend = 1000;
constexpr double kMostRows = 5'000;
// Each thread has a copy of the sample, so a wide one must have fewer rows.
constexpr double kMostCells = 3e6;

const Member& leading_member(const ModelParts& parts) {
  return *std::ranges::max_element(parts.members, {}, [](const Member& member) {
    return std::pair(member.mlp() != nullptr, member.weight);
  });
}

std::string describe(const ModelParts& parts, const Member& member) {
  return fmt::format("member {} of {} (setting {})", &member - parts.members.data() + 1,
                     parts.members.size(), member.setting);
}

}  // namespace

std::string describe_leading_member(const ModelParts& parts) {
  return describe(parts, leading_member(parts));
}

int leading_layers(const ModelParts& parts) {
  return leading_member(parts).mlp()->network().layers();
}

Matrix<float> layer_outputs(const ModelParts& parts, std::span<const Values> features, int layer,
                            ThreadPool& pool) {
  const Member& member = leading_member(parts);

  if (layer < 1 || layer > leading_layers(parts))
    fail<UsageError>("--layer must be from 1 to {}, which is the output layer",
                     leading_layers(parts));
  Inputs inputs;
  parts.encoder.append(features, inputs, pool);
  const Rows rows = all_rows(inputs.rows);
  Features member_inputs = member.features(inputs);
  member.target_encoder.apply(inputs, rows, member_inputs.target_encoded);
  return member.mlp()->predict(member_inputs, rows, pool, {}, layer - 1);
}

Probe::Probe(const ModelParts& parts, std::span<const Values> features,
             const TargetColumns& targets, std::size_t columns, double flops, ThreadPool& pool,
             const Context& context)
    : parts_(parts), pool_(pool), context_(context), predictors_(pool.size()) {
  const Rows& rows = targets.rows;
  const Ensemble& whole = parts;
  const auto affordable_rows = [&](const Ensemble& ensemble) {
    return std::clamp(
        std::min(flops / (column_flops(ensemble) * static_cast<double>(columns) * kShuffles),
                 kMostCells / static_cast<double>(features.size())),
        kFewestRows, kMostRows);
  };
  double count = affordable_rows(parts);
  const Member& heaviest = *std::ranges::max_element(parts.members, {}, &Member::weight);
  if (parts.members.size() > 1 &&
      count < std::min(kFewestRowsForBlend, static_cast<double>(rows.size()))) {
    only_member_ = parts.select([&](const Member& member) { return &member == &heaviest; });
    count = affordable_rows(*only_member_);
  }
  const auto sample = sample_rows(rows, static_cast<std::size_t>(count));
  features_ = select_rows(features, sample);
  labels_ = targets.labels(parts.target).select(sample);
  complete_ = sample.size() == rows.size() && !only_member_;
  scope_ = sample.size() == rows.size()
               ? "all " + counted(rows.size(), "row")
               : fmt::format("{} of the {} rows", sample.size(), rows.size());
  first_layers_.emplace(parts.encoder, only_member_ ? *only_member_ : whole, features_, pool);
  if (only_member_) scope_ += ", with " + describe(parts, heaviest);
}

ColumnPredictor& Probe::predictor(int thread) {
  std::optional<ColumnPredictor>& own = predictors_[thread];
  return own ? *own : own.emplace(first_layers_.value());
}

std::vector<Importance> Probe::importances(std::span<const std::size_t> features) {
  const auto metric = from_name<Metric>(*parts_.options.metric);

  const auto schemas = parts_.schema.with_role(Role::feature);
  std::vector<Importance> importances(features.size());
  // A feature's shuffles are seeded by its index, so the result does not depend on the number of
  // threads.
  pool_.run(features.size(), [&](std::size_t task, int thread) {
    context_.throw_if_cancelled();
    ColumnPredictor& own = predictor(thread);
    Values& column = own.choose(static_cast<int>(features[task]));
    const double baseline = labels_.score(metric, parts_.target, own.predict());
    Random random(features[task]);
    std::vector<double> losses;
    for (int shuffle = 0; shuffle < kShuffles; ++shuffle) {
      random.shuffle(std::span(column.numbers));
      random.shuffle(std::span(column.codes));
      const double score = labels_.score(metric, parts_.target, own.predict());
      losses.push_back(higher_is_better(metric) ? baseline - score : score - baseline);
    }

    const Spread spread = spread_of(losses);
    importances[task] = {schemas[features[task]]->name, spread.mean, spread.deviation};
  });
  std::ranges::stable_sort(importances, std::greater(), &Importance::mean);
  return importances;
}

std::vector<double> Probe::mean_prediction(std::size_t feature, double value) {
  Values& column = predictor(0).choose(static_cast<int>(feature));
  std::ranges::fill(column.numbers, value);
  if (!column.codes.empty()) std::ranges::fill(column.codes, static_cast<std::int32_t>(value));
  const std::vector<double> predicted = predictor(0).predict();
  std::vector<double> means(parts_.target.width());
  for (std::size_t i = 0; i < predicted.size(); ++i) {
    means[i % means.size()] += predicted[i] / static_cast<double>(column.rows());
  }
  return means;
}

}  // namespace tabmlp
