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

const std::vector<double>& places_of(const Splitter& splitter) {
  return splitter.times.empty() ? splitter.split_keys : splitter.times;
}

void split_rows(Shard& shard, const Coding& coding, const Rows& rows,
                std::span<const double> places, std::span<const double> keys) {
  // The sample has scored its own rows already.
  const auto sampled = [&](std::uint32_t row) {
    return std::ranges::binary_search(coding.sampled, keys[row]);
  };
  const std::span starts = std::span(coding.starts).first(coding.starts.size() - 1);
  Rows candidates;
  std::vector<int> parts;
  for (const std::uint32_t row : rows) {
    const bool held_out = places[row] >= coding.starts.back();
    (held_out ? shard.held_out : candidates).push_back(row);
    if (!held_out)
      parts.push_back(
          static_cast<int>(std::ranges::upper_bound(starts, places[row]) - starts.begin()) - 1);
  }
  std::erase_if(shard.held_out, sampled);
  for (int fold = 0; fold < std::ssize(starts); ++fold) {
    shard.splits.push_back(
        renumber(split_at(parts, fold, coding.options.time.has_value()), candidates));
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
  for (const Fold& fold : dataset.plan.folds) shard.splits.push_back({fold.train, {}});
  for (const MlpRun& run : runs) shard.own.push_back(run.learner.features.target_encoded);
  return shard;
}

Coding coding_of(const Dataset& sample, std::span<const double> keys) {
  const ValidationPlan& plan = sample.plan;
  Coding coding{without_run_options(sample.options),
                sample.schema,
                {sample.encodings.begin(), sample.encodings.end()},
                plan.group_columns,
                {},
                {keys.begin(), keys.end()}};
  std::ranges::sort(coding.sampled);
  const std::vector<double>& places = places_of(plan.splitter);
  const auto start_of = [&](const Rows& rows) {
    double least = HUGE_VAL;
    for (const std::uint32_t row : rows) {
      if (row < places.size()) least = std::min(least, places[row]);  // not of a validation table
    }
    return least;
  };
  for (const Fold& fold : plan.folds) coding.starts.push_back(start_of(fold.valid));
  if (!sample.options.time && plan.validated_folds().size() > 1) coding.starts[0] = 0;
  coding.starts.push_back(start_of(plan.held_out));
  return coding;
}

Shard encode_shard(const Coding& coding, const Table& rows, std::span<const double> keys,
                   const Context& context) {
  const Table table(rows.columns(), "a shuffled shard of " + rows.source());
  const Schema& schema = coding.schema;
  TargetColumns target_columns = read_targets(table, schema, 1, context, TargetUse::part);
  // Rows arrive in any order, and a shard that is lost and made again must be the same.
  std::ranges::sort(target_columns.rows, {}, [&](std::uint32_t row) { return keys[row]; });
  check_target_range(table, schema, coding.options, target_columns);

  Shard shard;
  const Splitter splitter =
      make_splitter(table, schema, coding.options, target_columns, coding.group_columns, keys);
  split_rows(shard, coding, target_columns.rows, places_of(splitter), keys);
  shard.labels = target_columns.labels(coding.preprocessors.back().target);
  const auto features = read_values(table, schema, schema.with_role(Role::feature), 1, context);
  ThreadPool pool(1);
  for (const auto& [encoder, target, factors] : coding.preprocessors) {
    encoder.append(features, shard.inputs.emplace_back(), pool);
    shard.targets.push_back(make_loss_targets(shard.labels, target, factors));
  }
  return shard;
}

// Folds forward in time leave no members in the model, and a validation table is scored already.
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
  archive("own", shard.own);
  archive("truth", shard.labels);
  archive("held_out", shard.held_out);
}

void fields(Archive& archive, Coding& coding) {
  archive("options", coding.options);
  archive("schema", coding.schema);
  std::size_t count = coding.preprocessors.size();
  archive("preprocessors", count);
  coding.preprocessors.resize(count);
  for (std::size_t index = 0; index < count; ++index) {
    PreprocessorFields listed{coding.preprocessors[index], coding.schema};
    archive(fmt::format("preprocessor{}", index), listed);
  }
  archive("group_columns", coding.group_columns);
  archive("starts", coding.starts);
  archive("sampled", coding.sampled);
}

}  // namespace tabmlp::cluster
