#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "objective/target_transform.h"

// Reads the options that name classes. A class may be typed in any spelling that a cell could have.
namespace tabmlp {

std::optional<std::size_t> find_class(std::string_view label, const TargetTransform& target,
                                      const Schema& schema);

// Reads items such as yes=3 into one number for each class, which is 1 for those not named. `flag`
// and `usage` word the errors.
std::vector<double> numbers_by_class(const option::Names& items, std::string_view flag,
                                     std::string_view usage, const TargetTransform& target,
                                     const Schema& schema);

// The rule that the options `positive`, `threshold` and `costs` ask for.
Decision given_decision(const Options& options, const TargetTransform& target,
                        const Schema& schema);

}  // namespace tabmlp
