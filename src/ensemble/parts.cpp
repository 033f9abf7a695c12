#include "ensemble/parts.h"

#include <algorithm>
#include <cmath>

namespace tabmlp {

void ModelParts::prepare_mlps() {
  mlps.reserve(members.size());
  for (const Member& member : members) {
    mlps.emplace_back(cpu::best_kernels(), member.network, member.parameters.data(), false);
  }
}

std::vector<double> ModelParts::estimate(const Inputs& inputs, RowSpan rows, ThreadPool& pool,
                                         const Context& context,
                                         std::optional<std::size_t> only) const {
  std::vector<double> estimates = raw_estimate(inputs, rows, pool, context, only);
  calibrate(estimates);
  return estimates;
}

std::vector<double> ModelParts::raw_estimate(const Inputs& inputs, RowSpan rows, ThreadPool& pool,
                                             const Context& context,
                                             std::optional<std::size_t> only) const {
  const std::size_t width = target.width();
  std::vector<double> estimates(rows.size() * width);
  const std::size_t task_rows = std::clamp(ceil_div<std::size_t>(rows.size(), pool.size()),
                                           cpu::kBlockRows, 16 * cpu::kBlockRows);
  Matrix<float> sums(rows.size(), target.outputs());
  // One member at a time, so that its weights stay in cache.
  for (std::size_t index = only.value_or(0), first_of_setting = index;
       index < (only ? *only + 1 : members.size()); ++index) {
    const Member& member = members[index];
    const bool last = only || ends_estimate(index);
    const auto count = static_cast<double>(index + 1 - first_of_setting);
    Features features{&inputs, Matrix<float>(inputs.rows, member.statistics.width())};
    pool.run(ceil_div(rows.size(), task_rows), [&](std::size_t task, int /*thread*/) {
      context.throw_if_cancelled();
      const std::size_t first = task * task_rows;
      const RowSpan part = rows.subspan(first, std::min(task_rows, rows.size() - first));
      member.statistics.apply(inputs, part, features.target_encoded);
      cpu::Activations block(member.network, std::min(cpu::kBlockRows, part.size()), false);
      Matrix<float> outputs(part.size(), member.network.outputs);
      mlps[index].predict(features, part, block, outputs[0]);
      std::ranges::transform(outputs.values, std::span(sums[first], outputs.values.size()),
                             sums[first], std::plus());
      for (std::size_t row = first; last && row < first + part.size(); ++row) {
        add_average(member, count, only ? 1 : count * member.share, sums[row],
                    &estimates[row * width]);
      }
    });
    if (last) first_of_setting = index + 1;
  }
  return estimates;
}

void ModelParts::add_average(const Member& last, double count, double share, float* sums,
                             double* estimate) const {
  const std::span outputs(sums, last.network.outputs);
  for (float& output : outputs) output /= static_cast<float>(count);
  target.add_estimate(sums, last.temperature, share, estimate);
  std::ranges::fill(outputs, 0.F);
}

void ModelParts::calibrate(std::span<double> estimates) const {
  calibration.apply(estimates);
  smooth(estimates);
}

void ModelParts::smooth(std::span<double> estimates) const {
  const double even = smoothing / static_cast<double>(target.width());
  for (double& estimate : estimates) estimate = estimate * (1 - smoothing) + even;
}

Predictions ModelParts::to_predictions(std::vector<double> values) const {
  const std::size_t width = target.width();
  Predictions predictions;
  predictions.rows = values.size() / width;
  for (std::size_t row = 0; target.is_classes() && row < predictions.rows; ++row) {
    const double* first = &values[row * width];
    const auto likeliest = std::max_element(first, first + width) - first;
    predictions.labels.push_back(std::isnan(*first) ? -1 : static_cast<std::int32_t>(likeliest));
  }
  predictions.values = std::move(values);
  return predictions;
}

}  // namespace tabmlp
