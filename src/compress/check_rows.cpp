#include "compress/check_rows.h"

#include <algorithm>
#include <cmath>

#include "metrics/labels.h"
#include "table/unicode.h"

namespace tabmlp {
namespace {

// Of few levels each must occur, and of many, which are rarer, a half.
bool lacks_levels(const CategoryEncoder& category, const Values& column) {
  const auto known = std::ranges::count_if(
      column.keys, [&](const std::string& key) { return category.level_of(key) >= 0; });
  const int levels = category.levels() - (category.level_of("") >= 0 ? 1 : 0);
  return (category.form == CategoryForm::dense ? known : 2 * known) < levels;
}

// The knots are quantiles, so their share is about that of the training rows.
bool lacks_range(const NumericEncoder& numeric, const Values& column) {
  std::array ends = {HUGE_VAL, -HUGE_VAL};
  for (const double value : column.numbers)
    ends = {std::fmin(ends[0], value), std::fmax(ends[1], value)};
  std::array<NumericEncoder::Encoded, 2> encoded;
  numeric.encode(ends, encoded.data());
  return encoded[1].position - encoded[0].position < 0.6 * (numeric.knots() - 1);
}

}  // namespace

void check_rows(const ModelParts& teacher, const Table& table, std::span<const Values> columns,
                ThreadPool& pool, const Context& context) {
  const Encoder& encoder = teacher.encoder;
  if (encoder.exposure) check_exposure(table, teacher.schema, columns[*encoder.exposure].numbers);
  std::vector<EncodingCounts> counts(columns.size());
  encoder.encode_in_parts(
      columns, pool, counts,
      [&](std::size_t /*first*/, const Inputs& /*inputs*/) { context.throw_if_cancelled(); });
  DriftMonitor drift(teacher.profiles);
  drift.add(columns);
  drift.report(teacher.schema, counts, context);

  const auto features = teacher.schema.with_role(Role::feature);
  std::vector<std::string> narrow;
  for (const CategoryEncoder& category : encoder.categories) {
    if (lacks_levels(category, columns[category.source]))
      narrow.push_back(features[category.source]->name);
  }
  for (const NumericEncoder& numeric : encoder.numerics) {
    if (numeric.is_column() && lacks_range(numeric, columns[numeric.source]))
      narrow.push_back(features[numeric.source]->name);
  }
  if (narrow.empty()) return;
  context.warn(
      fmt::format("{} lacks many of the training values of {}, and the small model may be wrong "
                  "for those; give it the training rows",
                  table.source(), join_some(quote_each(narrow))));
}

}  // namespace tabmlp
