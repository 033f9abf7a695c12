#include "ensemble/ensemble.h"

#include <algorithm>

namespace tabmlp {

Ensemble Ensemble::select(const std::function<bool(const Member&)>& keep) const {
  Ensemble part{target, {}, averages_outputs, calibration, smoothing};
  std::ranges::copy_if(members, std::back_inserter(part.members), keep);
  double total = 0;
  for (const Member& member : part.members) total += member.weight;
  for (Member& member : part.members) member.weight /= total;
  return part;
}

std::vector<double> Ensemble::raw_estimates(const Inputs& inputs, RowSpan rows, ThreadPool& pool,
                                            const Context& context) const {
  Matrix<double> estimates(rows.size(), target.width());
  Matrix<float> sums(rows.size(), target.outputs());
  // Members take turns, so that each one's weights stay in cache.
  for (std::size_t index = 0; index < members.size(); ++index) {
    Features features = members[index].features(inputs);
    for_each_chunk(rows, pool, context, [&](std::size_t first, RowSpan chunk) {
      Member::Workspace workspace;
      std::vector<float> outputs(chunk.size() * sums.width);
      members[index].predict(features, chunk, workspace, outputs.data());
      add_member(index, outputs, sums[first], estimates[first]);
    });
  }
  for (std::size_t i = 0; i < rows.size(); ++i) inputs.add_trend(rows[i], estimates[i]);
  return std::move(estimates.values);
}

std::vector<double> Ensemble::predict(const Inputs& inputs, RowSpan rows, ThreadPool& pool,
                                      const Context& context) const {
  std::vector<double> values = raw_estimates(inputs, rows, pool, context);
  finish(values, take_rows(inputs.exposure, rows));
  return values;
}

std::size_t Ensemble::averaged_at(std::size_t index) const {
  if (!averages_outputs) return 1;
  const std::string& setting = members[index].setting;
  if (index + 1 < members.size() && members[index + 1].setting == setting) return 0;
  return std::ranges::count(members, setting, &Member::setting);
}

void Ensemble::add_member(std::size_t index, std::span<const float> outputs, float* sums,
                          double* estimates) const {
  std::transform(outputs.begin(), outputs.end(), sums, sums, std::plus());
  const auto count = static_cast<float>(averaged_at(index));
  if (count == 0) return;
  for (float& sum : std::span(sums, outputs.size())) sum /= count;
  const Member& member = members[index];
  const std::size_t stride = target.outputs();
  for (std::size_t row = 0; row * stride < outputs.size(); ++row)
    target.add_estimate(sums + row * stride, member.temperature, count * member.weight,
                        estimates + row * target.width(), member.may_clip());
  std::fill_n(sums, outputs.size(), 0.F);
}

void Ensemble::smooth(std::span<double> estimates) const {
  const double even = smoothing / static_cast<double>(target.width());
  for (double& estimate : estimates) estimate = estimate * (1 - smoothing) + even;
}

void Ensemble::finish(std::span<double> estimates, std::span<const double> exposure) const {
  calibration.apply(estimates);
  smooth(estimates);
  target.finish(estimates, exposure);
}

}  // namespace tabmlp
