#include "distributed/shard.h"

#include <algorithm>
#include <cmath>

#include "distributed/messages.h"
#include "ensemble/parts.h"
#include "options/resolve.h"
#include "validation/loss_targets.h"
#include "validation/validation_plan.h"

namespace tabmlp::cluster {
namespace {

const std::vector<double>& places_of(const Splitter& splitter) {
  return splitter.times.empty() ? splitter.split_keys : splitter.times;
}

void split_rows(Shard& shard, const Coding& coding, const Rows& rows,
                std::span<const double> places, std::span<const double> keys) {
  shard.splits.resize(coding.starts.size() - 1);
  for (const std::uint32_t row : rows) {
    const double place = places[row];
    const bool scored = std::ranges::binary_search(coding.sampled, keys[row]);
    if (place >= coding.starts.back()) {
      if (!scored) shard.held_out.push_back(row);
      continue;
    }

    for (std::size_t split = 0; split < shard.splits.size(); ++split) {
      const bool later = place >= coding.starts[split + 1];
      if (place < coding.starts[split] || (later && !coding.options.time)) {
        shard.splits[split].train.push_back(row);
      } else if (!later && !scored) {
        shard.splits[split].valid.push_back(row);
      }
    }
  }
}

// The members of one fold, as a model of their own.
ModelParts fold_of(const ModelParts& parts, std::size_t fold, std::size_t folds) {
  ModelParts part;
  part.target = parts.target;
  part.calibration = parts.calibration;
  part.smoothing = parts.smoothing;
  for (std::size_t index = fold; index < parts.members.size(); index += folds) {
    part.members.push_back(parts.members[index]);
    part.members.back().share *= static_cast<double>(folds);
  }
  part.prepare_mlps();
  return part;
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

Shard whole_shard(const Dataset& dataset, const Plan& plan) {
  Shard shard;
  for (std::size_t split = 0; split <= dataset.forward_folds.size(); ++split) {
    shard.inputs.push_back(dataset.encoded(split).inputs);
    shard.targets.push_back(dataset.encoded(split).targets);
  }
  for (const Split& split : dataset.splits) shard.splits.push_back({split.train, {}});
  for (const Learner& learner : plan.learners) shard.own.push_back(learner.features.target_encoded);
  return shard;
}

Coding coding_of(const Dataset& sample, std::span<const double> keys) {
  Coding coding{without_run_options(sample.options),
                sample.schema,
                {sample.forward_folds.begin(), sample.forward_folds.end()},
                sample.group_columns,
                {},
                {keys.begin(), keys.end()}};
  coding.preprocessors.push_back(sample);
  std::ranges::sort(coding.sampled);
  const std::vector<double>& places = places_of(sample.splitter);
  const auto start_of = [&](const Rows& rows) {
    double least = HUGE_VAL;
    for (const std::uint32_t row : rows) {
      if (row < places.size()) least = std::min(least, places[row]);  // not of a validation table
    }
    return least;
  };
  for (const Split& split : sample.splits) coding.starts.push_back(start_of(split.valid));
  if (!sample.options.time && sample.splits.size() > 1 && !sample.splits[0].valid.empty())
    coding.starts[0] = 0;
  coding.starts.push_back(start_of(sample.held_out));
  return coding;
}

Shard encode_shard(const Coding& coding, const Table& rows, std::span<const double> keys,
                   const Context& context) {
  const Table table(rows.columns(), "a shuffled shard of " + rows.source());
  Dataset dataset;
  dataset.options = coding.options;
  dataset.group_columns = coding.group_columns;
  const Schema& schema = dataset.schema = coding.schema;
  TargetColumns target_columns = read_targets(table, schema, 1, context, TargetUse::shard);
  // Rows arrive in any order, and a shard that is lost and made again must be the same.
  std::ranges::sort(target_columns.rows, {}, [&](std::uint32_t row) { return keys[row]; });
  check_target_range(table, target_columns, dataset);

  Shard shard;
  const Splitter splitter = make_splitter(table, target_columns, keys, dataset);
  split_rows(shard, coding, target_columns.rows, places_of(splitter), keys);
  shard.labels = {coding.preprocessors.back().target.actual(target_columns.targets),
                  target_columns.weights};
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
  const auto accumulate = [&](const ModelParts& parts, const Rows& rows) {
    ThreadPool pool(1);
    std::vector<double> predicted = parts.estimate(shard.inputs.back(), rows, pool, {});
    parts.target.finish(predicted);
    return shard.labels.select(rows).accumulate(parts.target, predicted);
  };
  if (!model.options().folds) return {accumulate(model.parts(), shard.held_out)};
  std::vector<MetricAccumulator> accumulators;
  for (std::size_t fold = 0; fold < shard.splits.size(); ++fold) {
    accumulators.push_back(
        accumulate(fold_of(model.parts(), fold, shard.splits.size()), shard.splits[fold].valid));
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
