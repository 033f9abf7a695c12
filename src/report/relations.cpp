// Charts of how numeric features relate to the target and to each other.

#include <algorithm>
#include <cmath>

#include "analysis/curves.h"
#include "report/sections.h"

namespace tabmlp::html {
namespace {

constexpr std::size_t kMostFeatures = 10;

struct Feature {
  std::size_t index = 0;
  std::string name;
  std::vector<double> numbers;  // It is empty unless the feature is numeric.
  double correlation = kNoValue;

  [[nodiscard]] double strength() const {
    return std::isnan(correlation) ? -1 : std::abs(correlation);
  }
};

struct Target {
  std::string name;
  Values values;
  std::vector<double> numbers;  // the target's values, or its class indices

  [[nodiscard]] bool has_classes() const { return !values.codes.empty(); }
  [[nodiscard]] bool has_many_classes() const { return values.keys.size() > 2; }
  [[nodiscard]] std::vector<std::string> labels() const {
    return {
        values.labels.begin(),
        values.labels.begin() + std::min<std::ptrdiff_t>(std::ssize(values.labels), kMostClasses)};
  }
};

Chart target_chart(const Target& target) {
  const ColumnStatistics statistics = statistics_of(target.values);
  const std::vector<std::string> labels = target.labels();
  const auto classes = static_cast<double>(target.values.keys.size());
  Polyline bars = target.has_classes()
                      ? histogram(target.numbers, -0.5, classes - 0.5, target.values.keys.size())
                      : histogram(target.numbers, statistics.min, statistics.max, 40);
  return {target.has_classes() ? "Class balance" : "The target",
          {target.name, labels},
          {"rows"},
          {{.mark = Mark::bars, .x = std::move(bars.x), .y = std::move(bars.y)}}};
}

Chart correlation_bars(std::span<const Feature> features, const Target& target) {
  Chart chart{"Most correlated with the target",
              {target.has_many_classes() ? "correlation ratio" : "Pearson correlation"},
              {},
              {{Mark::rows}}};
  if (target.values.keys.size() == 2) chart.x.title += " with class " + target.values.labels[1];
  for (const Feature& feature : features) chart.add_bar(feature.name, feature.correlation);
  return chart;
}

Chart scatter(const Sample& sample, const Feature& feature, const Target& target) {
  Polyline points;
  std::vector<std::size_t> rows;
  for (const std::size_t row : evenly_spaced(feature.numbers.size(), kMostPoints)) {
    if (std::isnan(feature.numbers[row]) || std::isnan(target.numbers[row])) continue;
    points.add(feature.numbers[row], target.numbers[row]);
    rows.push_back(row);
  }
  Chart chart{fmt::format("{} (r = {:.2f})", feature.name, feature.correlation),
              {feature.name},
              {target.name},
              {{Mark::points}, {.mark = Mark::rings, .name = "likely outlier", .colour = 5}}};
  const std::vector<bool> outliers = outliers_from_line(points.x, points.y);
  for (std::size_t i = 0; i < rows.size(); ++i)
    chart.series[outliers[i] ? 1 : 0].add(points.x[i], points.y[i], sample.row_name(rows[i]));
  return chart;
}

Chart boxes_by_class(const Feature& feature, const Target& target) {
  Chart chart{
      feature.name + " by class", {target.name, target.labels()}, {feature.name}, {{Mark::boxes}}};
  std::vector<std::vector<double>> by_class(target.values.keys.size());
  for (std::size_t row = 0; row < feature.numbers.size(); ++row) {
    if (target.values.codes[row] >= 0)
      by_class[target.values.codes[row]].push_back(feature.numbers[row]);
  }
  Series& series = chart.series[0];
  for (std::size_t k = 0; k < chart.x.labels.size(); ++k) {
    const Box box = box_of(by_class[k]);
    series.x.push_back(static_cast<double>(k));
    series.z.insert(series.z.end(),
                    {box.low, box.first_quartile, box.median, box.third_quartile, box.high});
  }
  return chart;
}

Chart heat_map(std::span<const Feature> features) {
  Chart chart{"Pearson correlations", {}, {}, {{Mark::correlations}}, true};
  for (const Feature& a : features) {
    chart.x.labels.push_back(a.name);
    for (const Feature& b : features) {
      const double r = chart.series[0].z.emplace_back(correlation(a.numbers, b.numbers));
      chart.series[0].notes.push_back(std::isnan(r) ? "" : fmt::format("{:.2f}", r));
    }
  }
  chart.y = chart.x;
  return chart;
}

}  // namespace

std::vector<std::size_t> add_relations(Page& page, const Sample& sample) {
  std::optional<Target> target;
  if (const auto columns = sample.schema.with_role(Role::target); !columns.empty()) {
    target = {columns[0]->name, sample.read(*columns[0]), {}};
    target->numbers = as_numbers(target->values);
  }
  std::vector<Feature> features;
  for (const ColumnSchema* column : sample.schema.with_role(Role::feature)) {
    Feature& feature = features.emplace_back(Feature{features.size(), column->name, {}});
    if (column->type != ColumnType::numeric) continue;
    feature.numbers = sample.read(*column).numbers;
    if (!target) continue;
    feature.correlation = (target->has_many_classes() ? correlation_ratio : correlation)(
        feature.numbers, target->numbers);
  }
  // Features that are not numeric have no correlation to rank them by. They go first, so that they
  // are not the ones left out when only the top of the ranking is examined.
  std::ranges::stable_sort(features, std::greater(),
                           [](const Feature& f) { return f.numbers.empty() ? 2 : f.strength(); });
  std::vector<std::size_t> ranked;
  for (const Feature& feature : features) ranked.push_back(feature.index);
  std::erase_if(features, [&](const Feature& f) {
    return f.numbers.empty() || (target && f.strength() < 0);
  });
  features.resize(std::min(features.size(), kMostFeatures));

  std::vector<Chart> charts;
  if (target) {
    charts.push_back(target_chart(*target));
    if (!features.empty()) charts.push_back(correlation_bars(features, *target));
    for (const Feature& feature : features) {
      charts.push_back(target->has_classes() ? boxes_by_class(feature, *target)
                                             : scatter(sample, feature, *target));
    }
    if (!target->has_many_classes())
      features.insert(features.begin(), {0, target->name, target->numbers});
  }
  if (features.size() > 1) charts.push_back(heat_map(features));
  if (charts.empty()) return ranked;
  page.heading(target ? "Features and the target" : "Correlations");
  if (target && target->values.keys.size() > kMostClasses) {
    page.paragraph(fmt::format("These charts show the first {} classes.", kMostClasses), "note");
  }
  page.charts(charts);
  return ranked;
}

}  // namespace tabmlp::html
