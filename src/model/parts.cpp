#include "model/parts.h"

#include <algorithm>
#include <cmath>

namespace tabmlp {

void ModelParts::prepare_passes() {
  passes.reserve(members.size());
  for (const Member& member : members) {
    passes.emplace_back(cpu::best_kernels(), member.network, member.parameters.data(), false);
  }
}

std::vector<double> ModelParts::estimate(const Inputs& inputs, RowSpan rows, Team& team,
                                         const Context& context) const {
  const std::size_t width = target.width();
  std::vector<double> estimates(rows.size() * width);
  const std::size_t task_rows = std::clamp(ceil_div<std::size_t>(rows.size(), team.size()),
                                           cpu::kBlockRows, 16 * cpu::kBlockRows);
  // One member at a time, so that its weights stay in cache.
  for (std::size_t index = 0; index < members.size(); ++index) {
    const Member& member = members[index];
    Features features{&inputs, Matrix<float>(inputs.rows, member.statistics.width())};
    team.run(ceil_div(rows.size(), task_rows), [&](std::size_t task, int /*thread*/) {
      context.throw_if_cancelled();
      const std::size_t first = task * task_rows;
      const RowSpan part = rows.subspan(first, std::min(task_rows, rows.size() - first));
      member.statistics.apply(inputs, part, features.own);
      cpu::Activations block(member.network, std::min(cpu::kBlockRows, part.size()), false);
      Matrix<float> outputs(part.size(), member.network.outputs);
      passes[index].predict(features, part, block, outputs[0]);
      for (std::size_t row = 0; row < part.size(); ++row) {
        target.add_estimate(outputs[row], member.temperature, member.share,
                            &estimates[(first + row) * width]);
      }
    });
  }
  smooth(estimates);
  return estimates;
}

void ModelParts::smooth(std::span<double> estimates) const {
  const double even = smoothing / static_cast<double>(target.width());
  for (double& estimate : estimates) estimate = estimate * (1 - smoothing) + even;
}

Predictions ModelParts::to_predictions(std::vector<double> estimates) const {
  const std::size_t width = target.width();
  Predictions predictions;
  predictions.rows = estimates.size() / width;
  target.finish(estimates);
  for (std::size_t row = 0; target.is_classes() && row < predictions.rows; ++row) {
    const double* first = &estimates[row * width];
    const auto likeliest = std::max_element(first, first + width) - first;
    predictions.labels.push_back(std::isnan(*first) ? -1 : static_cast<std::int32_t>(likeliest));
  }
  predictions.values = std::move(estimates);
  return predictions;
}

}  // namespace tabmlp
