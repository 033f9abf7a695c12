// Saves and loads an Encoder, and checks a loaded one against the schema.

#include <algorithm>
#include <utility>

#include "encode/encoder.h"

namespace tabmlp {

void fields(Archive& archive, CategoryEncoder& category) {
  archive("source", category.source);
  archive("form", category.form);
  archive("keys", category.keys);
  archive("labels", category.labels);
  archive("majority", category.majority);
  archive.require(category.majority < category.levels() && std::ranges::is_sorted(category.keys) &&
                      category.labels.size() == category.keys.size(),
                  "keys");
}

void fields(Archive& archive, Trend& trend) {
  archive("source", trend.source);
  archive("target", trend.target);
  archive("edge", trend.edge);
  archive("limit", trend.limit);
  archive("slope", trend.slope);
}

void fields(Archive& archive, TextEncoder& text) {
  archive("source", text.source);
  archive("tfidf", text.tfidf);
}

void archive_encoder(Archive& archive, Encoder& encoder, const Schema& schema) {
  archive("numerics", encoder.numerics);
  archive("categories", encoder.categories);
  archive("texts", encoder.texts);
  archive("matrix", encoder.matrix);
  archive("trends", encoder.trends);
  archive("trend_targets", encoder.trend_targets);
  archive("exposure", encoder.exposure);

  const auto features = schema.with_role(Role::feature);
  const auto is = [&](int source, ColumnType type) {
    return source >= 0 && std::cmp_less(source, features.size()) && features[source]->type == type;
  };
  const auto is_number = [&](int source) {
    return is(source, ColumnType::numeric) || is(source, ColumnType::date);
  };
  archive.require(!features.empty(), "schema");
  archive.require(encoder.exposure ? is(*encoder.exposure, ColumnType::numeric) &&
                                         features[*encoder.exposure]->name == schema.exposure
                                   : !schema.exposure,
                  "exposure");
  for (const NumericEncoder& numeric : encoder.numerics) {
    archive.require(is_number(numeric.source) &&
                        (!numeric.formula || (numeric.formula->left == numeric.source &&
                                              is_number(numeric.formula->right))) &&
                        numeric.quantiles.empty() == encoder.numerics[0].quantiles.empty(),
                    "numerics");
  }
  for (const CategoryEncoder& category : encoder.categories) {
    archive.require(is(category.source, ColumnType::categorical), "categories");
  }
  archive.require(!encoder.matrix || is(encoder.matrix->source, ColumnType::sparse), "matrix");
  for (const TextEncoder& text : encoder.texts)
    archive.require(is(text.source, ColumnType::text), "texts");
  for (const Trend& trend : encoder.trends) {
    archive.require(
        is_number(trend.source) && trend.target >= 0 && trend.target < encoder.trend_targets,
        "trends");
  }
}

}  // namespace tabmlp
