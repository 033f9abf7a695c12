#pragma once

#include <cmath>
#include <span>
#include <string>

#include "base/archive.h"
#include "base/named.h"
#include "schema/schema.h"

// The arithmetic behind a generated feature. feature_search.h chooses the formulas.
namespace tabmlp {

// `phase` is the remainder of a time after whole periods, such as the time of day.
enum class Operation { sum, difference, product, ratio, phase };
TABMLP_ENUM_NAMES(Operation, {sum, "sum"}, {difference, "difference"}, {product, "product"},
                  {ratio, "ratio"}, {phase, "phase"})

struct Formula {
  Operation operation = Operation::sum;
  // Two indices among the feature columns. A phase has one column, so they are equal.
  int left = 0;
  int right = 0;
  double period = 0;  // Only a phase has one. It is in the column's own unit.

  bool operator==(const Formula&) const = default;

  // The result is not finite if a cell is missing or a divisor is zero. It then counts as missing.
  [[nodiscard]] double operator()(double a, double b) const {
    switch (operation) {
      case Operation::sum: return a + b;
      case Operation::difference: return a - b;
      case Operation::product: return a * b;
      case Operation::ratio: return a / b;
      case Operation::phase: break;
    }
    return std::fmod(a, period);
  }

  // The formula as a user would write it, such as "debt / income".
  [[nodiscard]] std::string text(std::span<const ColumnSchema* const> features) const;
};

void fields(Archive& archive, Formula& formula);

}  // namespace tabmlp
