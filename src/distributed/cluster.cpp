#include "distributed/cluster.h"

#include "base/fail.h"
#include "distributed/messages.h"
#include "ensemble/fit.h"
#include "ensemble/parts.h"
#include "export/training_files.h"
#include "tune/trials.h"

namespace tabmlp::cluster {
namespace {

void check_device(const Options& options) {
  if (options.device == "cuda") fail<UsageError>("a cluster trains on its CPUs; remove --device");
}

// The rows of the sample that one fold validated, or those that were held out.
struct Validated {
  Rows rows;
  Labels labels;
};

std::vector<Validated> validated_rows(const Dataset& dataset) {
  if (!dataset.plan.held_out.empty())
    return {{dataset.plan.held_out, dataset.labels.select(dataset.plan.held_out)}};
  std::vector<Validated> folds;
  for (const Split& split : dataset.plan.folds)
    folds.push_back({split.valid, dataset.labels.select(split.valid)});
  return folds;
}

// Replaces the validation scores of the sample with those of the whole table. The sample's rows
// have out-of-fold predictions already, and each shard scores the rows that are not in the sample.
Model validate_on_shards(const Workers& workers, const TrainedModel& model,
                         const std::vector<Validated>& sample) {
  const TargetTransform& target = model.parts().target;
  std::vector<MetricAccumulator> folds;
  for (const auto& [rows, labels] : sample)
    folds.push_back(
        labels.accumulate(target, take_rows(model.out_of_fold.values, rows, target.width())));
  for (const std::string& bytes : workers.score(model.to_bytes())) {
    const auto more = deserialize<std::vector<MetricAccumulator>>(bytes);
    for (std::size_t fold = 0; fold < folds.size(); ++fold) folds[fold] += more[fold];
  }

  auto parts = std::make_shared<ModelParts>(model.parts());
  Validation& validation = parts->validation.value();
  for (std::size_t fold = 0; fold < validation.by_fold.size(); ++fold) {
    validation.by_fold[fold] = folds[fold].score(from_name<Metric>(model.metric()));
  }
  MetricAccumulator all;
  for (const MetricAccumulator& fold : folds) all += fold;
  validation.rows = all.rows();
  validation.scores = all.scores(target.class_labels);
  return Model(parts);
}

}  // namespace

void check_shardable(const Options& options) {
  const auto refuse = [](bool given, std::string_view what, std::string_view remedy) {
    if (given) fail<UsageError>("{} does not apply to a table in partitions; {}", what, remedy);
  };
  refuse(!options.drop_rows.empty(), "--drop-rows", "filter the table first");
  refuse(options.drop_outliers.has_value(), "--drop-outliers", "filter the table first");
  refuse(options.fold_column.has_value(), "--fold-column", "use --group");
  refuse(options.time && options.group, "--time beside --group", "choose one");
  refuse(options.batch_size == 0, "--batch-size 0", "give a number of rows");
  refuse(options.shuffle == false, "turning off --shuffle", "its rows have no order");
  refuse(options.checkpoint.has_value(), "--checkpoint", "Dask reruns what workers lose");
  refuse(options.oof.has_value(), "--oof", "those predictions are never in one place");
}

TrainedModel train_on(const Workers& workers, const Table& table, const Options& options,
                      const Context& context, const Table* valid,
                      const std::optional<Sampling>& sampling) {
  check_device(options);
  if (sampling) check_shardable(options);
  check_training_files(options, context);
  std::vector<Validated> sample;
  const auto backend_on_workers = [&](const Dataset& dataset, MlpRuns& runs, ThreadPool& pool) {
    workers.broadcast(sampling ? serialize(make_shard_encoder(dataset, sampling->keys))
                               : serialize(whole_shard(dataset, runs)));
    if (sampling) sample = validated_rows(dataset);
    return make_backend(workers, dataset, runs, pool);
  };
  const Table named =
      sampling ? Table(table.columns(), "a random sample of " + table.source()) : table;
  TrainedModel trained = fit_model(named, options, context, valid,
                                   {backend_on_workers, static_cast<int>(workers.slots)}, sampling);
  if (sampling && scores_shards(trained)) {
    static_cast<Model&>(trained) = validate_on_shards(workers, trained, sample);
  }
  write_training_files(trained, named, options, context);
  return trained;
}

// A TrialResult in the form that a worker sends back, with the trial's notices and warnings.
struct Reply {
  std::optional<ModelParts> parts;
  Predictions out_of_fold;
  std::string failure;
  double seconds = 0;
  std::vector<std::string> notices, warnings;
};

void fields(Archive& archive, Reply& reply) {
  archive("parts", reply.parts);
  archive("rows", reply.out_of_fold.rows);
  archive("values", reply.out_of_fold.values);
  archive("labels", reply.out_of_fold.labels);
  archive("failure", reply.failure);
  archive("seconds", reply.seconds);
  archive("notices", reply.notices);
  archive("warnings", reply.warnings);
}

std::string run_trial_task(const TrialTables& tables, std::string_view serialized_options) {
  Reply reply;
  const Context context{
      .on_notice = [&](const std::string& text) { reply.notices.push_back(text); },
      .on_warning = [&](const std::string& text) { reply.warnings.push_back(text); }};
  const TrialResult result = run_trial(tables.table, deserialize<Options>(serialized_options),
                                       context, tables.valid ? &*tables.valid : nullptr);
  reply.failure = result.failure;
  reply.seconds = result.seconds;
  if (result.model) {
    reply.parts.emplace(result.model->parts());
    reply.out_of_fold = result.model->out_of_fold;
  }
  return serialize(reply);
}

Tuning tune_on(const Workers& workers, const Table& table, const Options& options,
               const std::vector<std::string>& sweeps, const Context& context, const Table* valid) {
  check_device(options);
  workers.broadcast(
      serialize(TrialTables{table, valid != nullptr ? std::optional(*valid) : std::nullopt}));
  const auto run_batch = [&](const std::vector<Options>& batch, const Context& each) {
    std::vector<std::string> serialized;
    for (Options trial : batch) {
      trial.threads = 1;
      if (trial.time_limit) {  // A worker counts the limit from the start of its task.
        const std::chrono::duration<double> spent = Clock::now() - each.started.value();
        trial.time_limit = std::max(1e-3, *trial.time_limit - spent.count());
      }
      serialized.push_back(serialize(trial));
    }
    std::vector<TrialResult> results;
    for (const std::string& bytes : workers.run_trials(serialized)) {
      auto reply = deserialize<Reply>(bytes);
      for (const std::string& text : reply.notices) {
        if (results.empty()) each.notice(text);
      }
      for (const std::string& text : reply.warnings) each.warn(text);
      TrialResult& result = results.emplace_back(TrialResult{{}, reply.failure, reply.seconds});
      if (!reply.parts) continue;
      result.model.emplace(std::make_shared<ModelParts>(std::move(*reply.parts)));
      result.model->out_of_fold = std::move(reply.out_of_fold);
    }
    return results;
  };
  return tune_with({workers.slots, run_batch}, table, options, sweeps, context);
}

void fields(Archive& archive, TrialTables& tables) {
  archive("table", tables.table);
  archive("valid", tables.valid);
}

}  // namespace tabmlp::cluster
