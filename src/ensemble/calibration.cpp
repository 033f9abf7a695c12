#include "ensemble/calibration.h"

#include <algorithm>
#include <cmath>

namespace tabmlp {

void Calibration::apply(std::span<double> probabilities) const {
  const std::size_t classes = factors.size();
  for (std::size_t at = 0; classes > 0 && at < probabilities.size(); at += classes) {
    const std::span<double> row = probabilities.subspan(at, classes);
    double total = 0;
    for (std::size_t k = 0; k < classes; ++k)
      total += row[k] = factors[k] * std::pow(row[k], exponent);
    for (double& probability : row) probability /= total;
  }
}

void fields(Archive& archive, Calibration& calibration) {
  archive("exponent", calibration.exponent);
  archive("factors", calibration.factors);
  const auto possible = [](double value) { return value > 1e-100 && value < 1e100; };
  archive.require(calibration.exponent > 0 && calibration.exponent <= 16 &&
                      std::ranges::all_of(calibration.factors, possible),
                  "values");
}

}  // namespace tabmlp
