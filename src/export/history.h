#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "base/archive.h"
#include "tabmlp/model.h"

namespace tabmlp {

inline constexpr std::array kCurveFields = {
    &CurvePoint::epoch,           &CurvePoint::step,
    &CurvePoint::training_loss,   &CurvePoint::training_metric,
    &CurvePoint::validation_loss, &CurvePoint::validation_metric};

// One row for each point of each curve: as NumPy arrays if the path ends in .npz, else as a table.
void write_history(std::span<const Curve> curves, const std::string& metric,
                   const std::string& path, const Context& context);

// As one tensor [point][field].
void archive_points(Archive& archive, std::vector<CurvePoint>& points);
void fields(Archive& archive, Curve& curve);

}  // namespace tabmlp
