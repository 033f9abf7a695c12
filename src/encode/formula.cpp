#include "encode/formula.h"

namespace tabmlp {

std::string Formula::text(std::span<const ColumnSchema* const> features) const {
  const auto joined_by = [&](char sign) {
    return fmt::format("{} {} {}", features[left]->name, sign, features[right]->name);
  };
  switch (operation) {
    case Operation::sum: return joined_by('+');
    case Operation::difference: return joined_by('-');
    case Operation::product: return joined_by('*');
    case Operation::ratio: return joined_by('/');
    case Operation::phase: break;
  }
  // A day is 864 followed by zeros in every unit, and 7 does not divide that.
  return fmt::format("time of {} in {}", std::fmod(period, 7) == 0 ? "week" : "day",
                     features[left]->name);
}

void fields(Archive& archive, Formula& formula) {
  archive("operation", formula.operation);
  archive("left", formula.left);
  archive("right", formula.right);
  archive("period", formula.period);
}

}  // namespace tabmlp
