#include "distributed/shard.h"

#include <algorithm>
#include <cmath>

#include "distributed/messages.h"
#include "ensemble/parts.h"
#include "metrics/loss_targets.h"
#include "options/resolve.h"
#include "validation/validation_plan.h"

namespace tabmlp::cluster {
namespace {

const std::vector<double>& positions_of(const Splitter& splitter) {
  return splitter.times.empty() ? splitter.split_keys : splitter.times;
}

void split_rows(Shard& shard, const ShardEncoder& fitted, const Rows& rows,
                std::span<const double> positions, std::span<const double> keys) {
  // The rows of the sample were scored on the client, and must not be counted twice.
  const auto sampled = [&](std::uint32_t row) {
    return std::ranges::binary_search(fitted.sampled, keys[row]);
  };
  const std::span starts = std::span(fitted.starts).first(fitted.starts.size() - 1);
  Rows candidates;
  std::vector<int> parts;
  for (const std::uint32_t row : rows) {
    const bool held_out = positions[row] >= fitted.starts.back();
    (held_out ? shard.held_out : candidates).push_back(row);
    if (!held_out)
      parts.push_back(
          static_cast<int>(std::ranges::upper_bound(starts, positions[row]) - starts.begin()) - 1);
  }
  std::erase_if(shard.held_out, sampled);
  for (int fold = 0; fold < std::ssize(starts); ++fold) {
    shard.splits.push_back(
        renumber(split_at(parts, fold, fitted.options.time.has_value()), candidates));
    std::erase_if(shard.splits.back().valid, sampled);
  }
}

// An encoder is checked against its schema as it is loaded.
struct PreprocessorFields {
  Preprocessor& preprocessor;
  const Schema& schema;
};

void fields(Archive& archive, PreprocessorFields& listed) {
  archive_encoder(archive, listed.preprocessor.encoder, listed.schema);
  archive("target", listed.preprocessor.target);
  archive("loss_factors", listed.preprocessor.loss_factors);
}

}  // namespace

Shard whole_shard(const Dataset& dataset, const MlpRuns& runs) {
  Shard shard;
  for (const Encoded& encoded : dataset.encodings) {
    shard.inputs.push_back(encoded.inputs);
    shard.targets.push_back(encoded.targets);
  }
  for (std::size_t index = 0; index < dataset.plan.splits(); ++index)
    shard.splits.push_back({dataset.plan.split(index).train, {}});
  for (const MlpRun& run : runs)
    shard.target_encoded.push_back(run.learner.features.target_encoded);
  return shard;
}

ShardEncoder make_shard_encoder(const Dataset& sample, std::span<const double> keys) {
  const ValidationPlan& plan = sample.plan;
  ShardEncoder fitted{without_run_options(sample.options),
                      sample.schema,
                      {sample.encodings.begin(), sample.encodings.end()},
                      plan.group_columns,
                      {},
                      {keys.begin(), keys.end()}};
  std::ranges::sort(fitted.sampled);
  const std::vector<double>& positions = positions_of(plan.splitter);
  const auto start_of = [&](const Rows& rows) {
    double least = HUGE_VAL;
    for (const std::uint32_t row : rows) {
      // The rows of a separate validation table come last, and have no position.
      if (row < positions.size()) least = std::min(least, positions[row]);
    }
    return least;
  };
  for (const Fold& fold : plan.folds) fitted.starts.push_back(start_of(fold.valid));
  if (!sample.options.time && plan.validated_folds().size() > 1) fitted.starts[0] = 0;
  fitted.starts.push_back(start_of(plan.held_out));
  return fitted;
}

Shard encode_shard(const ShardEncoder& fitted, const Table& rows, std::span<const double> keys,
                   const Context& context) {
  const Table table(rows.columns(), "a shuffled shard of " + rows.source());
  const Schema& schema = fitted.schema;
  TargetColumns target_columns = read_targets(table, schema, 1, context, TargetUse::part);
  // Rows arrive in any order, and a shard that is lost and made again must be the same.
  std::ranges::sort(target_columns.rows, {}, [&](std::uint32_t row) { return keys[row]; });
  check_target_range(table, schema, fitted.options, target_columns);

  Shard shard;
  const Splitter splitter =
      make_splitter(table, schema, fitted.options, target_columns, fitted.group_columns, keys);
  split_rows(shard, fitted, target_columns.rows, positions_of(splitter), keys);
  shard.labels = target_columns.labels(fitted.preprocessors.back().target);
  const auto features = read_values(table, schema, schema.with_role(Role::feature), 1, context);
  ThreadPool pool(1);
  for (const auto& [encoder, target, factors] : fitted.preprocessors) {
    encoder.append(features, shard.inputs.emplace_back(), pool);
    shard.targets.push_back(make_loss_targets(shard.labels, target, factors));
  }
  return shard;
}

// The members of folds that go forward in time are not kept in the model, so they cannot score more
// rows. A separate validation table is on the client, and was scored whole.
bool scores_shards(const Model& model) {
  const Options& options = model.options();
  return options.holdout > 0 || (options.folds && !options.time);
}

std::vector<MetricAccumulator> score_shard(const Shard& shard, const Model& model) {
  const auto accumulate = [&](const Ensemble& ensemble, const Rows& rows) {
    ThreadPool pool(1);
    return shard.labels.select(rows).accumulate(
        ensemble.target, ensemble.predict(shard.inputs.back(), rows, pool, {}));
  };
  if (!model.options().folds) return {accumulate(model.parts(), shard.held_out)};
  std::vector<MetricAccumulator> accumulators;
  for (std::size_t fold = 0; fold < shard.splits.size(); ++fold) {
    const auto of_fold = [&](const Member& member) { return member.fold == fold; };
    accumulators.push_back(accumulate(model.parts().select(of_fold), shard.splits[fold].valid));
  }
  return accumulators;
}

void fields(Archive& archive, Shard& shard) {
  archive("inputs", shard.inputs);
  archive("targets", shard.targets);
  archive("splits", shard.splits);
  archive("target_encoded", shard.target_encoded);
  archive("labels", shard.labels);
  archive("held_out", shard.held_out);
}

void fields(Archive& archive, ShardEncoder& fitted) {
  archive("options", fitted.options);
  archive("schema", fitted.schema);
  std::size_t count = fitted.preprocessors.size();
  archive("preprocessors", count);
  fitted.preprocessors.resize(count);
  for (std::size_t index = 0; index < count; ++index) {
    PreprocessorFields listed{fitted.preprocessors[index], fitted.schema};
    archive(fmt::format("preprocessor{}", index), listed);
  }
  archive("group_columns", fitted.group_columns);
  archive("starts", fitted.starts);
  archive("sampled", fitted.sampled);
}

}  // namespace tabmlp::cluster
