#include "analysis/probe.h"

#include <algorithm>
#include <numeric>

#include "base/fail.h"
#include "base/statistics.h"

namespace tabmlp {
namespace {

constexpr double kFewestRows = 100;
constexpr double kFewestRowsForBlend = 1000;
constexpr double kMostRows = 20'000;
constexpr double kFlopsPerEncodedCell = 1500;

double forward_flops(const Network& network) {
  double flops = 0;
  for (int layer = 0; layer < network.layers(); ++layer) {
    flops += 2.0 * (network.inputs_of(layer) + kMaxLanes) * network.outputs_of(layer);
  }
  return flops;
}

std::vector<std::uint32_t> all_rows(std::size_t count) {
  std::vector<std::uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  return rows;
}

}  // namespace

std::size_t leading_member(const ModelParts& parts) {
  return std::ranges::max_element(parts.members, {}, &Member::share) - parts.members.begin();
}

std::string describe_member(const ModelParts& parts, std::size_t member) {
  return fmt::format("member {} of {} (setting {})", member + 1, parts.members.size(),
                     parts.members[member].setting);
}

Matrix<float> layer_outputs(const ModelParts& parts, std::span<const Values> features, int layer,
                            ThreadPool& pool) {
  const std::size_t index = leading_member(parts);
  const Member& member = parts.members[index];
  if (layer < 1 || layer > member.network.layers()) {
    fail<UsageError>("--layer must be from 1 to {}, which is the output layer",
                     member.network.layers());
  }
  Inputs inputs;
  parts.encoder.append(features, inputs, pool);
  const std::vector<std::uint32_t> rows = all_rows(inputs.rows);
  Features own{&inputs, Matrix<float>(inputs.rows, member.statistics.width())};
  member.statistics.apply(inputs, rows, own.target_encoded);
  Matrix<float> outputs(inputs.rows, member.network.outputs_of(layer - 1));
  cpu::Activations block(member.network, cpu::kBlockRows, false);
  for (std::size_t first = 0; first < rows.size(); first += cpu::kBlockRows) {
    const RowSpan part =
        RowSpan(rows).subspan(first, std::min(cpu::kBlockRows, rows.size() - first));
    parts.mlps[index].forward(own, part, 0, block);
    for (const std::uint32_t row : part) {
      std::copy_n(block.layers[layer - 1].output.view()[row - first], outputs.width, outputs[row]);
    }
  }
  return outputs;
}

Probe::Probe(const ModelParts& parts, std::span<const Values> features, const Labels& labels,
             RowSpan rows, std::size_t columns, double flops, ThreadPool& pool,
             const Context& context)
    : parts_(parts), pool_(pool), context_(context) {
  const auto affordable_rows = [&](double network_flops) {
    const double per_row =
        network_flops + kFlopsPerEncodedCell * static_cast<double>(features.size());
    return std::clamp(flops / (per_row * static_cast<double>(columns) * kShuffles), kFewestRows,
                      kMostRows);
  };
  double blend_flops = 0;
  for (const Member& member : parts.members) blend_flops += forward_flops(member.network);
  double count = affordable_rows(blend_flops);
  if (parts.members.size() > 1 &&
      count < std::min(kFewestRowsForBlend, static_cast<double>(rows.size()))) {
    only_member_ = leading_member(parts);
    count = affordable_rows(forward_flops(parts.members[*only_member_].network));
  }
  const auto sample = sample_rows(rows, static_cast<std::size_t>(count));
  features_ = select_rows(features, sample);
  labels_ = labels.select(sample);
  complete_ = sample.size() == rows.size() && !only_member_;
  scope_ = sample.size() == rows.size()
               ? "all " + counted(rows.size(), "row")
               : fmt::format("{} of the {} rows", sample.size(), rows.size());
  if (only_member_) scope_ += ", with " + describe_member(parts, *only_member_);
}

std::vector<double> Probe::predict(std::span<const Values> features, ThreadPool& pool) const {
  Inputs inputs;
  parts_.encoder.append(features, inputs, pool);
  std::vector<double> estimates =
      parts_.estimate(inputs, all_rows(inputs.rows), pool, context_, only_member_);
  parts_.target.finish(estimates);
  return estimates;
}

std::vector<Importance> Probe::importances(std::span<const std::size_t> features) {
  const auto metric = from_name<Metric>(*parts_.options.metric);
  const double baseline = labels_.score(metric, parts_.target, predict(features_, pool_));
  const auto schemas = parts_.schema.with_role(Role::feature);
  std::vector<Importance> importances(features.size());
  std::vector<std::vector<Values>> copies(pool_.size());
  pool_.run(features.size(), [&](std::size_t task, int thread) {
    if (copies[thread].empty()) copies[thread] = features_;
    Values& column = copies[thread][features[task]];
    ThreadPool alone(1);
    Random random(features[task]);
    std::vector<double> losses;
    for (int shuffle = 0; shuffle < kShuffles; ++shuffle) {
      random.shuffle(std::span(column.numbers));
      random.shuffle(std::span(column.codes));
      const double score = labels_.score(metric, parts_.target, predict(copies[thread], alone));
      losses.push_back(higher_is_better(metric) ? baseline - score : score - baseline);
    }
    column = features_[features[task]];
    const Spread spread = spread_of(losses);
    importances[task] = {schemas[features[task]]->name, spread.mean, spread.deviation};
  });
  std::ranges::stable_sort(importances, std::greater(), &Importance::mean);
  return importances;
}

std::vector<double> Probe::mean_prediction(std::size_t feature, double value) {
  Values& column = features_[feature];
  const Values original = column;
  std::ranges::fill(column.numbers, value);
  if (!column.codes.empty()) std::ranges::fill(column.codes, static_cast<std::int32_t>(value));
  const std::vector<double> predicted = predict(features_, pool_);
  column = original;
  std::vector<double> means(parts_.target.width());
  for (std::size_t i = 0; i < predicted.size(); ++i) {
    means[i % means.size()] += predicted[i] / static_cast<double>(original.rows());
  }
  return means;
}

}  // namespace tabmlp
