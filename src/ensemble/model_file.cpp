// The model file. docs/shipping.md describes what it holds.

#include <algorithm>

#include "base/archive.h"
#include "base/fail.h"
#include "base/files.h"
#include "base/formats.h"
#include "ensemble/migration.h"
#include "ensemble/parts.h"
#include "export/history.h"
#include "metrics/scores.h"
#include "options/recipe.h"

namespace tabmlp {
namespace {

constexpr int kFormatVersion = 2;

// Whether every index that the member takes from its inputs stays in bounds.
bool fits(const Member& member, const InputShape& shape, const TargetTransform& target) {
  const Network& network = member.network;
  const auto is_level_column = [&](int column) {
    return column >= 0 && std::cmp_less(column, shape.level_columns.size());
  };
  const auto embedding_fits = [&](const CategoricalEmbedding& embedding) {
    return is_level_column(embedding.column) &&
           std::cmp_equal(embedding.table_rows.size(),
                          shape.level_columns[embedding.column].levels);
  };
  const auto table_fits = [&](const LevelTable& table) {
    return is_level_column(table.first) && is_level_column(table.second);
  };
  return network.dense == shape.dense && (network.knots.empty() || network.knots == shape.knots) &&
         (network.sparse == 0 ? network.embedding_bag_width == 0
                              : network.sparse == shape.sparse) &&
         network.target_encoded == member.statistics.width() &&
         network.outputs == target.outputs() &&
         std::ranges::all_of(network.categorical_embeddings, embedding_fits) &&
         std::ranges::all_of(member.statistics.tables, table_fits);
}

}  // namespace

void fields(Archive& archive, ForwardScore& forward) {
  archive("column", forward.column);
  archive("score", forward.score);
}

void fields(Archive& archive, Validation& validation) {
  archive("method", validation.method);
  archive("rows", validation.rows);
  archive("scores", validation.scores);
  archive("constant", validation.constant);
  archive("by_fold", validation.by_fold);
  archive("forward", validation.forward);
}

void fields(Archive& archive, Member& member) {
  archive("setting", member.setting);
  archive("network", member.network);
  archive_parameters(archive, member.network, member.parameters);
  archive("statistics", member.statistics);
  archive("temperature", member.temperature);
  archive("share", member.share);
  archive.require(member.temperature > 0 && member.share > 0 && member.share <= 1, "share");
}

void fields(Archive& archive, ModelParts& parts) {
  std::string recipe = recipe_text(parts.options);
  archive("recipe", recipe);
  archive("schema", parts.schema);
  archive_encoder(archive, parts.encoder, parts.schema);
  archive("target", parts.target);
  archive("members", parts.members);
  archive("smoothing", parts.smoothing);
  archive("residuals", parts.residuals);
  archive("history", parts.history);
  archive("validation", parts.validation);
  archive("averages_outputs", parts.averages_outputs);
  archive("calibration", parts.calibration);
  archive("profiles", parts.profiles);
  archive("warnings", parts.warnings);
  if (!archive.loading()) return;

  parts.options = parse_recipe(recipe, "its recipe");
  archive.require(parts.options.metric && parts.options.preset, "recipe");
  const TargetTransform& target = parts.target;
  const auto columns = parts.schema.with_role(Role::target);
  const ColumnType type = target.is_classes() ? ColumnType::categorical : ColumnType::numeric;
  archive.require(columns.size() == (target.is_classes() ? 1 : target.width()) &&
                      std::ranges::all_of(columns, [&](auto* c) { return c->type == type; }) &&
                      parts.residuals.size() % target.width() == 0 && parts.smoothing >= 0 &&
                      parts.smoothing < 1,
                  "target");
  const std::size_t factors = parts.calibration.factors.size();
  archive.require(factors == 0 || factors == target.class_keys.size(), "calibration");
  const std::size_t features = parts.schema.with_role(Role::feature).size();
  if (parts.profiles.empty()) parts.profiles = approximate_profiles(parts.encoder, parts.schema);
  archive.require(parts.profiles.size() == features, "profiles");
  const InputShape shape = parts.encoder.shape();
  archive.require(!parts.members.empty() &&
                      std::ranges::all_of(parts.members,
                                          [&](const Member& m) { return fits(m, shape, target); }),
                  "members");
  parts.prepare_mlps();
}

std::string Model::to_bytes() const {
  // One function lists the fields for both directions; saving changes none of them.
  return Archive::save("model", kFormatVersion, [&](Archive& archive) {
    fields(archive, const_cast<ModelParts&>(*parts_));
  });
}

void Model::save(const std::string& path) const {
  check_output_name(path, Output::model);
  write_file(path, to_bytes());
}

namespace {

Model load_from(std::string_view bytes, std::string_view source) {
  auto parts = std::make_shared<ModelParts>();
  try {
    Archive::load(
        bytes, "model", kFormatVersion, [&](Archive& archive) { fields(archive, *parts); },
        migrate_model);
  } catch (const Error& error) {
    fail("cannot load {}: {}", source, error.what());
  }
  return Model(std::move(parts));
}

}  // namespace

Model Model::from_bytes(std::string_view bytes) { return load_from(bytes, "the model"); }
Model Model::load(const std::string& path) { return load_from(read_file(path), path); }

}  // namespace tabmlp
