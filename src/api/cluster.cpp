#include "api/cluster.h"

#include "api/venue.h"
#include "base/fail.h"
#include "cluster/messages.h"
#include "model/parts.h"

namespace tabmlp::cluster {
namespace {

void check_device(const Options& options) {
  if (options.device == "cuda") fail<UsageError>("a cluster trains on its CPUs; remove --device");
}

// The sample has scored its own rows, and each shard scores the rest of its.
Model validated_on_shards(const Workers& workers, const Model& model) {
  auto parts = std::make_shared<ModelParts>(model.parts());
  parts->passes.clear();
  parts->prepare_passes();
  Validation& all = parts->validation.value();
  for (const std::string& bytes : workers.score(model.to_bytes())) {
    const auto some = unpack<Validation>(bytes);
    if (some.rows == 0) continue;
    all.rows += some.rows;
    const double share = static_cast<double>(some.rows) / static_cast<double>(all.rows);
    all.scores = pooled(all.scores, some.scores, share);
    for (std::size_t fold = 0; fold < some.by_fold.size(); ++fold) {
      all.by_fold[fold] =
          pooled(from_name<Metric>(model.metric()), all.by_fold[fold], some.by_fold[fold], share);
    }
  }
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
  refuse(options.oof.has_value(), "--oof", "those predictions are never in one place");
}

TrainedModel train_on(const Workers& workers, const Table& table, const Options& options,
                      const Context& context, const Table* valid,
                      const std::optional<Sampling>& sampling) {
  check_device(options);
  if (sampling) check_shardable(options);
  const auto open = [&](const Problem& problem, Plan& plan, Team& team) {
    workers.share(sampling ? pack(coding_of(problem, sampling->keys))
                           : pack(whole_shard(problem, plan)));
    return make_backend(workers, problem, plan, team);
  };
  TrainedModel trained =
      train_at({open, static_cast<int>(workers.slots), sampling}, table, options, context, valid);
  if (sampling && scores_shards(trained)) {
    static_cast<Model&>(trained) = validated_on_shards(workers, trained);
  }
  return trained;
}

// A TrialResult on its way back, with what the trial had to say.
struct Reply {
  std::optional<ModelParts> parts;
  Predictions out_of_fold;
  std::string failure;
  double seconds = 0;
  std::vector<std::string> notices;
};

void fields(Archive& archive, Reply& reply) {
  archive("parts", reply.parts);
  archive("rows", reply.out_of_fold.rows);
  archive("values", reply.out_of_fold.values);
  archive("labels", reply.out_of_fold.labels);
  archive("failure", reply.failure);
  archive("seconds", reply.seconds);
  archive("notices", reply.notices);
}

std::string try_out(const TrialTables& tables, std::string_view packed_options) {
  Reply reply;
  const Context context{
      .on_notice = [&](const std::string& text) { reply.notices.push_back(text); }};
  const TrialResult result = run_trial(tables.table, unpack<Options>(packed_options), context,
                                       tables.valid ? &*tables.valid : nullptr);
  reply.failure = result.failure;
  reply.seconds = result.seconds;
  if (result.model) {
    reply.parts.emplace(result.model->parts());
    reply.out_of_fold = result.model->out_of_fold;
  }
  return pack(reply);
}

Tuning tune_on(const Workers& workers, const Table& table, const Options& options,
               const std::vector<std::string>& sweeps, const Context& context, const Table* valid) {
  check_device(options);
  workers.share(pack(TrialTables{table, valid != nullptr ? std::optional(*valid) : std::nullopt}));
  const auto at_once = [&](const std::vector<Options>& batch, const Context& each) {
    std::vector<std::string> packed;
    for (Options trial : batch) {
      trial.threads = 1;
      if (trial.time_limit) {  // a worker's clock starts with its task
        const std::chrono::duration<double> spent = Clock::now() - each.started.value();
        trial.time_limit = std::max(1e-3, *trial.time_limit - spent.count());
      }
      packed.push_back(pack(trial));
    }
    std::vector<TrialResult> results;
    for (const std::string& bytes : workers.try_out(packed)) {
      auto reply = unpack<Reply>(bytes);
      for (const std::string& text : reply.notices) {
        if (results.empty()) each.notice(text);
      }
      TrialResult& result = results.emplace_back(TrialResult{{}, reply.failure, reply.seconds});
      if (!reply.parts) continue;
      result.model.emplace(std::make_shared<ModelParts>(std::move(*reply.parts)));
      result.model->out_of_fold = std::move(reply.out_of_fold);
    }
    return results;
  };
  return tune_with({workers.slots, at_once}, table, options, sweeps, context);
}

void fields(Archive& archive, TrialTables& tables) {
  archive("table", tables.table);
  archive("valid", tables.valid);
}

}  // namespace tabmlp::cluster
