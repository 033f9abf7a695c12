// Implements tabmlp/explain.h: permutation importance and the embedding of rows.

#include "tabmlp/explain.h"

#include <numeric>

#include "analysis/probe.h"
#include "analysis/tsne.h"
#include "base/fail.h"
#include "base/machine.h"

namespace tabmlp {
namespace {

// The budget for permutation importance, which takes about two seconds on two cores.
constexpr double kExplainFlops = 2.5e11;
constexpr int kTsneIterations = 750;

std::vector<Values> read_features(const ModelParts& parts, const Table& table,
                                  const ThreadPool& pool, const Context& context) {
  return read_values(table, parts.schema, parts.schema.with_role(Role::feature), pool.size(),
                     context);
}

}  // namespace

std::vector<Importance> explain(const Model& model, const Table& table,
                                const PredictOptions& options, const Context& context) {
  const ModelParts& parts = model.parts();
  ThreadPool pool(threads_or_default(options.threads));
  const TargetColumns target_columns = read_targets(table, parts.schema, pool.size(), context);
  const std::vector<Values> features = read_features(parts, table, pool, context);
  Probe probe(parts, features, target_columns, features.size(), kExplainFlops, pool, context);
  if (!probe.is_complete()) context.notice("importance is measured on " + probe.scope());
  std::vector<std::size_t> all(features.size());
  std::iota(all.begin(), all.end(), 0);
  return probe.importances(all);
}

Embedding embed(const Model& model, const Table& table, const EmbedOptions& options,
                const Context& context) {
  if (options.tsne && table.rows() > kMaxTsneRows) {
    fail("t-SNE takes at most {} rows and {} has {}; give it a sample", kMaxTsneRows,
         table.source(), table.rows());
  }
  const ModelParts& parts = model.parts();
  const int layer = options.layer.value_or(std::max(1, leading_layers(parts) - 1));
  ThreadPool pool(threads_or_default(options.threads));
  Matrix<float> values =
      layer_outputs(parts, read_features(parts, table, pool, context), layer, pool);
  if (options.tsne) values = tsne(values, kTsneIterations, options.seed, pool, context);
  return {table.rows(), values.width, std::move(values.values),
          fmt::format("layer {} of {}", layer, describe_leading_member(parts))};
}

}  // namespace tabmlp
