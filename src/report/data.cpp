// The "Data" section: the table's first rows, and a summary of each column.

#include <algorithm>

#include "analysis/curves.h"
#include "base/display.h"
#include "ensemble/parts.h"
#include "report/sections.h"
#include "schema/rows.h"
#include "table/unicode.h"

namespace tabmlp::html {
namespace {

constexpr std::size_t kFirstRows = 5;
constexpr std::size_t kMostColumns = 200;
constexpr std::size_t kBars = 20;

// Escapes a table cell, and shortens it to 48 characters.
Markup cell(std::string_view plain) {
  std::string_view rest = plain;
  for (int letters = 0; letters < 48 && !rest.empty(); ++letters) take_character(rest);
  return text(std::string(plain.substr(0, plain.size() - rest.size())) + (rest.empty() ? "" : "…"));
}

// Describes how each feature column is encoded, in the order of the schema's features.
std::vector<std::string> describe_encodings(const ModelParts& parts) {
  const auto features = parts.schema.with_role(Role::feature);
  std::vector<std::string> descriptions(features.size(), "dropped, for its missing values");
  if (const auto source = parts.encoder.exposure)
    descriptions[*source] = "the exposure, which multiplies the prediction";
  for (const NumericEncoder& encoder : parts.encoder.numerics) {
    if (encoder.formula) continue;
    const std::string scaled =
        !encoder.quantiles.empty()
            ? fmt::format("robust scale, {}", counted(encoder.knots(), "knot"))
        : parts.options.scaling == "none" ? "unscaled"
                                          : parts.options.scaling.value_or("") + " scale";
    descriptions[encoder.source] =
        features[encoder.source]->type == ColumnType::date
            ? "trend and cycles"
            : fmt::format("{}; missing values become {}", scaled, number_text(encoder.fill));
  }
  for (const CategoryEncoder& encoder : parts.encoder.categories) {
    descriptions[encoder.source] =
        fmt::format("{} of {}", encoder.form == CategoryForm::embedded ? "embedding" : "one-hot",
                    counted(encoder.levels(), "level"));
  }
  for (const TextEncoder& encoder : parts.encoder.texts) {
    descriptions[encoder.source] = "TF-IDF of " + counted(encoder.tfidf.terms().size(), "term");
  }
  return descriptions;
}

// Returns the bar heights of a column's sparkline: a histogram of numbers or dates, or the counts
// of the most frequent levels. Other types of column get none.
std::vector<double> distribution(const Sample& sample, const InspectedColumn& column) {
  const ColumnStatistics& statistics = column.statistics;
  if (statistics.distinct < 2 || column.schema.type > ColumnType::date) return {};
  const Values values = sample.read(column.schema);
  if (values.codes.empty())
    return histogram(values.numbers, statistics.min, statistics.max, kBars).y;
  const auto with_missing = count_levels(values, all_rows(values.rows()));
  std::vector<double> counts(with_missing.begin() + 1, with_missing.end());
  std::ranges::sort(counts, std::greater());
  // A few levels are padded with empty bars, so that their bars do not become very wide.
  counts.resize(std::clamp(counts.size(), kBars / 2, kBars));
  return counts;
}

std::vector<Markup> describe(const Sample& sample, const InspectedColumn& column) {
  const ColumnStatistics& s = column.statistics;
  const ColumnSchema& schema = column.schema;
  const auto shown = [&](double value) {
    return schema.type == ColumnType::date ? date_text(value) : number_text(value);
  };
  std::string values;
  if (!s.commonest.empty()) {
    values = fmt::format("commonest: {} ({})", s.commonest[0].label, s.commonest[0].rows);
    if (s.commonest[0].rows == 1 || schema.type == ColumnType::text)
      values = "such as " + s.commonest[0].label;
  } else if (s.distinct > 0) {
    values = fmt::format("{} to {}, median {}", shown(s.min), shown(s.max), shown(s.median));
  }
  const bool is_number = schema.type == ColumnType::numeric && s.distinct > 1;
  const double missing =
      100 * static_cast<double>(s.missing) / static_cast<double>(sample.rows.size());
  return {cell(schema.name),
          text(name_of(schema.type) + (schema.role == Role::feature || schema.type == ColumnType::id
                                           ? ""
                                           : ", " + name_of(schema.role))),
          text(s.missing == 0  ? ""
               : missing < 0.1 ? "<0.1%"
                               : fmt::format("{:.1f}%", missing)),
          text(std::to_string(s.distinct)),
          sparkline(distribution(sample, column)),
          cell(values),
          text(is_number ? number_text(s.mean) + " ± " + number_text(s.deviation) : "")};
}

void add_first_rows(Page& page, const Sample& sample) {
  const std::vector<Column>& columns = sample.table.columns();
  std::vector<std::vector<Markup>> rows(1 + std::min(kFirstRows, sample.table.rows()));
  for (const Column& column : std::span(columns).first(std::min(columns.size(), kMostColumns))) {
    rows[0].push_back(cell(column.name()));
    for (std::size_t row = 1; row < rows.size(); ++row)
      rows[row].push_back(cell(column.text(row - 1)));
  }
  page.heading("First rows");
  page.table(rows, "<");
}

void add_generated_features(Page& page, const Model& model) {
  const std::vector<std::string> names = model.generated_features();
  if (names.empty()) return;
  page.heading("Generated features");
  page.paragraph(
      "The networks also read these, which they compute from the columns. Each fold chose its own, "
      "and the most used come first.",
      "note");
  page.paragraph(join(names, "; "));
}

}  // namespace

std::vector<std::size_t> add_data(Page& page, const Sample& sample, const Inspection& inspection,
                                  const Model* model) {
  page.section("Data");
  page.paragraph(fmt::format("{} has {} and {}.", sample.name, counted(sample.whole_rows, "row"),
                             counted(sample.table.columns().size(), "column")));
  if (sample.rows.size() < sample.whole_rows) {
    page.paragraph(fmt::format("This page's tables and charts use an even sample of {} rows.",
                               sample.rows.size()),
                   "note");
  }
  if (inspection.columns.size() > kMostColumns) {
    page.paragraph(fmt::format("The tables list the first {} columns; the charts rank them all.",
                               kMostColumns),
                   "note");
  }
  add_first_rows(page, sample);

  std::vector<std::vector<Markup>> rows(1);
  for (const char* title :
       {"column", "type", "missing", "distinct", "distribution", "values", "mean ± deviation"}) {
    rows[0].push_back(text(title));
  }
  if (model != nullptr) rows[0].push_back(text("preparation"));
  const std::vector<std::string> descriptions =
      model != nullptr ? describe_encodings(model->parts()) : std::vector<std::string>{};
  auto next = descriptions.begin();
  for (const InspectedColumn& column : inspection.columns) {
    if (rows.size() > kMostColumns) break;
    rows.push_back(describe(sample, column));
    if (model != nullptr)
      rows.back().push_back(text(column.schema.role == Role::feature ? *next++ : ""));
  }
  page.heading("Columns");
  page.table(rows, "<<>><");
  if (model != nullptr) add_generated_features(page, *model);
  return add_relations(page, sample);
}

}  // namespace tabmlp::html
