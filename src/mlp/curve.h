#pragma once

#include <array>
#include <vector>

#include "base/archive.h"
#include "tabmlp/context.h"

// A learning curve has one point for each evaluation of a network.
namespace tabmlp {

inline constexpr std::array kCurveFields = {
    &CurvePoint::epoch,           &CurvePoint::step,
    &CurvePoint::training_loss,   &CurvePoint::training_metric,
    &CurvePoint::validation_loss, &CurvePoint::validation_metric};

// Saves or loads the points as one tensor [point][field].
inline void archive_points(Archive& archive, std::vector<CurvePoint>& points) {
  std::vector<double> table;
  for (const CurvePoint& point : points) {
    for (const auto field : kCurveFields) table.push_back(point.*field);
  }
  archive.tensor("points", table, {points.size(), kCurveFields.size()});
  if (!archive.loading()) return;
  points.resize(table.size() / kCurveFields.size());
  auto value = table.begin();
  for (CurvePoint& point : points) {
    for (const auto field : kCurveFields) point.*field = *value++;
  }
}

}  // namespace tabmlp
