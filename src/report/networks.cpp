// The sections that show networks' layers, their learning curves and a comparison of models, and
// the Graphviz export. A setting is one configuration of an ensemble, with a member for each fold.

#include <algorithm>
#include <cmath>

#include "base/display.h"
#include "report/sections.h"
#include "table/unicode.h"

namespace tabmlp {
namespace html {
namespace {

constexpr std::size_t kMostCurvePoints = 300;
constexpr std::size_t kMostFolds = 10;

using Field = double CurvePoint::*;

std::vector<std::string> lines_of(const LayerSummary& layer) {
  return {layer.kind, fmt::format("{} → {}", layer.inputs, layer.outputs),
          counted(layer.parameters, "parameter")};
}

std::string title_of(const SettingSummary& setting) {
  const std::string weight =
      setting.share < 0.999 ? fmt::format(", {:.0f}% of the blend", 100 * setting.share) : "";
  return fmt::format("{}: {}{}", setting.name, counted(setting.members, "member"), weight);
}

// Embeddings work in parallel and all feed the layer after them, so they are drawn side by side.
bool is_embedding(const LayerSummary& layer) {
  return layer.kind.find("embedding") != std::string::npos;
}

Series curve_series(std::span<const CurvePoint> points, Field field, Mark mark,
                    const std::string& name, int colour) {
  Series series{.mark = mark, .name = name, .colour = colour};
  for (const std::size_t i : evenly_spaced(points.size(), kMostCurvePoints)) {
    if (!std::isnan(points[i].*field)) series.add(points[i].epoch, points[i].*field);
  }
  return series;
}

// Drops empty series. It also switches to a log scale if the values span more than a factor of ten,
// since the first epochs would otherwise flatten the rest of the curve.
Chart tidied(Chart chart) {
  std::erase_if(chart.series, [](const Series& series) { return series.y.empty(); });
  double low = HUGE_VAL;
  double high = 0;
  for (const Series& series : chart.series) {
    low = std::min(low, std::ranges::min(series.y));
    high = std::max(high, std::ranges::max(series.y));
  }
  chart.y.logarithmic = low > 0 && high > 10 * low;
  return chart;
}

// Draws a training and a validation curve for each fold of a setting, with a ring at the point
// whose weights were kept.
Chart fold_chart(const Model& model, const std::string& setting, const std::string& quantity,
                 Field training, Field validation) {
  Chart chart{fmt::format("{}: {}", setting, quantity), {"epoch"}, {quantity}};
  Series best{.mark = Mark::rings, .name = "kept", .colour = 6};
  for (const Curve& curve : model.history()) {
    if (curve.setting != setting || best.x.size() == kMostFolds) continue;
    const bool first = best.x.empty();
    chart.series.push_back(curve_series(curve.points, training, Mark::dashes,
                                        first ? "training" : "", curve.fold - 1));
    chart.series.push_back(curve_series(curve.points, validation, Mark::line,
                                        first ? "validation" : "", curve.fold - 1));
    const CurvePoint& point = curve.points[curve.kept];
    best.add(point.epoch, std::isnan(point.*validation) ? point.*training : point.*validation,
             fmt::format("fold {}", curve.fold));
  }
  chart.series.push_back(best);
  return tidied(chart);
}

// A member that is solved in closed form, such as ridge regression, has no learning curve.
bool has_curves(const Model& model, const SettingSummary& setting) {
  return std::ranges::count(model.history(), setting.name, &Curve::setting) > 0;
}

// Averages `field` over the folds of the setting that has the largest weight among those with
// curves. The result is as long as the shortest fold's curve.
std::vector<CurvePoint> mean_curve(const Model& model, Field field) {
  const auto rank = [&](const SettingSummary& s) {
    return std::pair(has_curves(model, s), s.share);
  };
  const std::string leading = std::ranges::max(model.settings(), {}, rank).name;
  std::vector<CurvePoint> mean;
  double folds = 0;
  for (const Curve& curve : model.history()) {
    if (curve.setting != leading || std::isnan(curve.points[0].*field)) continue;
    if (++folds == 1) mean = curve.points;
    mean.resize(std::min(mean.size(), curve.points.size()));
    for (std::size_t i = 0; i < mean.size(); ++i)
      mean[i].*field += (curve.points[i].*field - mean[i].*field) / folds;
  }
  return mean;
}

Chart comparison_chart(std::span<const NamedModel> models, const std::string& quantity,
                       Field field) {
  Chart chart{"Each model's " + quantity, {"epoch"}, {quantity}, {}, true};
  for (const auto& [name, model] : models) {
    const int colour = static_cast<int>(chart.series.size());
    chart.series.push_back(curve_series(mean_curve(model, field), field, Mark::line, name, colour));
  }
  return tidied(chart);
}

// Quotes lines of text as one Graphviz label.
std::string dot_text(const std::vector<std::string>& lines) {
  std::string quoted;
  for (const std::string& line : lines) {
    if (!quoted.empty()) quoted += "\\n";
    for (const char c : printable(line))
      quoted += c == '"' || c == '\\' ? std::string{'\\', c} : std::string{c};
  }
  return '"' + quoted + '"';
}

}  // namespace

void add_network(Page& page, const Model& model) {
  for (const SettingSummary& setting : model.settings()) {
    std::vector<std::vector<std::string>> boxes;
    for (const LayerSummary& layer : setting.layers) {
      if (!is_embedding(layer)) {
        boxes.push_back(lines_of(layer));
        continue;
      }
      if (boxes.empty()) boxes.push_back({"embeddings"});
      const auto lines = lines_of(layer);
      boxes[0].push_back(fmt::format("{}: {}, {}", split(layer.kind, ' ')[0], lines[1], lines[2]));
    }
    page.heading(title_of(setting));
    page.boxes("layers", boxes);
  }
  page.code("The full recipe", recipe_text(model.options()));
}

void add_training(Page& page, const Model& model) {
  const std::vector<SettingSummary> settings = model.settings();
  std::vector<Chart> charts;
  for (const SettingSummary& setting : settings) {
    if (!has_curves(model, setting)) continue;
    charts.push_back(fold_chart(model, setting.name, "loss", &CurvePoint::training_loss,
                                &CurvePoint::validation_loss));
    if (settings.size() > 1) continue;
    charts.push_back(fold_chart(model, setting.name, model.metric(), &CurvePoint::training_metric,
                                &CurvePoint::validation_metric));
  }
  if (charts.empty()) return;
  page.section("Training");
  page.paragraph(
      "Each colour is one fold. Training values are means over the batches, with dropout at work.",
      "note");
  page.charts(charts);
}

void add_comparison(Page& page, std::span<const NamedModel> models) {
  std::vector<std::vector<Markup>> rows = {
      {text("model"), text("metric"), text("validated on"), text("score"), text("constant")}};
  for (const auto& [name, model] : models) {
    const Validation validation = model.validation().value_or(Validation{});
    rows.push_back({text(name), text(model.metric()), text(validation.method),
                    text(number_text(validation.scores[model.metric()])),
                    text(number_text(validation.constant[model.metric()]))});
  }
  const std::string& metric = models[0].model.metric();
  const bool one_metric =
      std::ranges::all_of(models, [&](const NamedModel& m) { return m.model.metric() == metric; });
  std::vector<Chart> charts = {
      one_metric ? comparison_chart(models, "validation " + metric, &CurvePoint::validation_metric)
                 : comparison_chart(models, "validation loss", &CurvePoint::validation_loss),
      comparison_chart(models, "training loss", &CurvePoint::training_loss)};
  std::erase_if(charts, [](const Chart& chart) { return chart.series.empty(); });
  page.section("Comparison");
  page.table(rows, "<<<>");
  page.charts(charts);
}

}  // namespace html

std::string to_dot(const std::vector<NamedModel>& models) {
  std::string dot = "digraph tabmlp {\n  node [shape=box, style=rounded];\n";
  int next = 0;
  for (const auto& [name, model] : models) {
    for (const SettingSummary& setting : model.settings()) {
      dot += fmt::format("  subgraph cluster_{} {{\n    label={};\n", next,
                         html::dot_text({name, html::title_of(setting)}));
      std::vector<int> sources;
      for (const LayerSummary& layer : setting.layers) {
        dot += fmt::format("    n{} [label={}];\n", next, html::dot_text(html::lines_of(layer)));
        if (!html::is_embedding(layer)) {
          for (const int source : sources) dot += fmt::format("    n{} -> n{};\n", source, next);
          sources.clear();
        }
        sources.push_back(next++);
      }
      dot += "  }\n";
    }
  }
  return dot + "}\n";
}

}  // namespace tabmlp
