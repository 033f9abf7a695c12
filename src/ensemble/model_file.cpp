// The model file, which docs/shipping.md describes. The quoted names here and in every other
// fields() that a model reaches are its format: they stay as they are when the code is renamed.

#include <algorithm>

#include "base/archive.h"
#include "base/fail.h"
#include "base/files.h"
#include "base/formats.h"
#include "ensemble/migration.h"
#include "ensemble/parts.h"
#include "metrics/metric.h"
#include "mlp/curve.h"
#include "options/recipe.h"

namespace tabmlp {
namespace {

constexpr int kFormatVersion = 2;

// Whether every index that the member takes from its inputs stays in bounds.
bool fits(const Member& member, const InputShape& shape, int outputs) {
  const auto table_fits = [&](const LevelTable& table) {
    return shape.has_level_column(table.first) && shape.has_level_column(table.second);
  };
  const auto kind_fits = [&](const auto& kind) {
    return fits(kind, shape, member.target_encoder.width(), outputs);
  };
  return std::ranges::all_of(member.target_encoder.tables, table_fits) &&
         std::visit(kind_fits, member.predictor);
}

// Makes `predictor` an empty one of the kind with this name, and says whether there is such a kind.
template <class... Kinds>
bool set_kind(std::variant<Kinds...>& predictor, std::string_view name) {
  return ((kind_of(Kinds()) == name && (predictor = Kinds(), true)) || ...);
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

void fields(Archive& archive, Curve& curve) {
  archive("setting", curve.setting);
  archive("fold", curve.fold);
  archive("kept", curve.kept);
  archive_points(archive, curve.points);
  archive.require(curve.kept >= 0 && std::cmp_less(curve.kept, curve.points.size()), "kept");
}

void fields(Archive& archive, Member& member) {
  std::string kind(
      std::visit([](const auto& predictor) { return kind_of(predictor); }, member.predictor));
  archive("kind", kind);
  if (archive.loading()) archive.require(set_kind(member.predictor, kind), "kind");
  std::visit([&](auto& predictor) { fields(archive, predictor); }, member.predictor);
  archive("setting", member.setting);
  archive("fold", member.fold);
  archive("statistics", member.target_encoder);
  archive("temperature", member.temperature);
  archive("share", member.weight);
  archive.require(member.temperature > 0 && member.weight > 0 && member.weight <= 1, "share");
}

void fields(Archive& archive, ModelParts& parts) {
  std::string recipe = recipe_text(parts.options);
  archive("recipe", recipe);
  archive("schema", parts.schema);
  archive_encoder(archive, parts.encoder, parts.schema);
  archive("target", parts.target);
  archive("members", parts.members);
  archive("smoothing", parts.smoothing);
  archive_distribution(archive, parts.distribution, parts.target.width());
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
                      parts.smoothing >= 0 && parts.smoothing < 1,
                  "target");
  archive.require(
      parts.encoder.trend_targets == 0 || parts.encoder.trend_targets == std::ssize(target.scales),
      "trends");
  const std::size_t classes = target.class_keys.size();
  archive.require(parts.options.costs.empty() || !parts.validation ||
                      (parts.validation->scores.classes.size() == classes &&
                       parts.validation->constant.classes.size() == classes),
                  "validation");
  const std::size_t factors = parts.calibration.factors.size();
  archive.require(factors == 0 || factors == classes, "calibration");
  const std::size_t features = parts.schema.with_role(Role::feature).size();
  if (parts.profiles.empty()) parts.profiles = approximate_profiles(parts.encoder, parts.schema);
  archive.require(parts.profiles.size() == features, "profiles");
  const InputShape shape = parts.encoder.shape();
  archive.require(
      std::ranges::any_of(parts.members, &Member::mlp) &&
          std::ranges::all_of(parts.members,
                              [&](const Member& m) { return fits(m, shape, target.outputs()); }),
      "members");
  const auto network_fits = [&](const TrainedMlp& network) {
    return fits(network, shape, 2 * target.outputs(), target.outputs());
  };
  archive.require(std::ranges::all_of(parts.distribution.networks, network_fits), "scale_networks");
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
