#include "metrics/metric.h"

#include "tabmlp/context.h"

namespace tabmlp {

double Scores::operator[](std::string_view metric) const {
  for (const auto& [name, value] : metrics) {
    if (name == metric) return value;
  }
  return kNoValue;
}

void fields(Archive& archive, ClassScores& scores) {
  archive("label", scores.label);
  archive("precision", scores.precision);
  archive("recall", scores.recall);
  archive("f1", scores.f1);
  archive("support", scores.support);
}

void fields(Archive& archive, Scores& scores) {
  for (const auto& [listed, name] : names_of(Metric{})) {
    std::optional<double> value;
    for (const auto& metric : scores.metrics) {
      if (metric.first == name) value = metric.second;
    }
    archive(name, value);
    if (archive.loading() && value) scores.metrics.emplace_back(name, *value);
  }
  archive("classes", scores.classes);
  archive("confusion", scores.confusion);
  archive.require(scores.confusion.size() == scores.classes.size() * scores.classes.size(),
                  "confusion");
}

}  // namespace tabmlp
