#pragma once

#include <span>
#include <vector>

#include "forecast/smoothing.h"

// Takes the linear effects of known columns out of a series before it is smoothed. Otherwise each
// promotion would pass for a change of level or of season.
namespace tabmlp {

// What the known columns do to one value.
struct Effect {
  double factor = 1;
  double shift = 0;

  [[nodiscard]] double apply(double baseline) const { return baseline * factor + shift; }
  [[nodiscard]] double remove(double value) const { return (value - shift) / factor; }
};

struct KnownEffects {
  // The series up to the last origin. Each value is without its effect as estimated at that time.
  std::vector<double> baseline;
  std::vector<Effect> by_lead;  // On the target, as estimated at the origin.
};

// `known` is [column][period], and reaches each lead's target. `leads` are in order of origin.
KnownEffects estimate_effects(std::span<const double> values,
                              std::span<const std::vector<double>> known,
                              std::span<const Lead> leads, int season);

}  // namespace tabmlp
