#pragma once

#include <string>
#include <string_view>
#include <vector>

// Parses the conditions of --drop-rows.
namespace tabmlp {

enum class Comparison { less, at_most, equal, unequal, at_least, greater };

struct RuleStep {
  enum class Kind { compare, both, either, negate };

  Kind kind = Kind::compare;
  std::string column{};  // this and the rest are for `compare`
  Comparison comparison = Comparison::equal;
  std::string value{};
};

// A condition on rows, in postfix order.
using Rule = std::vector<RuleStep>;

// Parses text such as `area > 4000 and not (zone == "C (all)" or price >= 3e5)`, or throws
// UsageError. A name or value may be in single, double or back quotes.
Rule parse_rule(std::string_view text);

}  // namespace tabmlp
