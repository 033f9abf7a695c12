#include "ensemble/dataset.h"

#include <algorithm>

#include "base/fail.h"
#include "base/machine.h"
#include "metrics/loss_targets.h"

namespace tabmlp {

Dataset::Dataset(Options given_options, Schema given_schema, const TargetTransform& target,
                 Labels given_labels, ValidationPlan given_plan, std::span<const Values> features,
                 ThreadPool& pool, const Context& context)
    : options(std::move(given_options)),
      preset(preset_of(options)),
      metric(from_name<Metric>(*options.metric)),
      schema(std::move(given_schema)),
      labels(std::move(given_labels)),
      plan(std::move(given_plan)),
      encodings(1 + std::ranges::count_if(plan.folds, &Fold::forward)) {
  const auto encode = [&](Encoded& encoded, const Rows& rows, const Context& listener) {
    encoded.encoder = fit_encoder(schema, features, rows, preset.encoding, options, pool, listener);
    if (!features.empty()) encoded.encoder.append(features, encoded.inputs, pool, {}, listener);
    encoded.target = target;
    encoded.target.fit_scales(labels.actual, rows);
    encoded.loss_factors = loss_factors(labels, target, schema, options, rows);
    encoded.targets = make_loss_targets(labels, encoded.target, encoded.loss_factors);
  };
  encode(encodings.back(), plan.training, context);
  if (encoded().encoder.shape().empty())
    fail("no column is left to learn from; `tabmlp inspect` shows how each one is read");

  const double bytes = static_cast<double>(encodings.size() * encoded().inputs.bytes());
  if (encodings.size() > 1 && bytes > available_bytes()) {
    fail(
        "folds forward in time would need {:.1f} GB of memory and there are {:.1f}; use fewer "
        "--folds, or a sample of the rows",
        bytes / 1e9, available_bytes() / 1e9);
  }
  for (std::size_t fold = 0; fold + 1 < encodings.size(); ++fold)
    encode(encodings[fold], plan.folds[fold].train, {.cancel = context.cancel});
}

}  // namespace tabmlp
