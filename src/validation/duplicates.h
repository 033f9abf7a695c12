#pragma once

#include <optional>
#include <span>
#include <string>

#include "validation/validation_plan.h"

namespace tabmlp {

// Warns if many validation rows also stand, target and all, among their member's training rows.
// `valid_features` are those of a separate validation table, or empty.
std::optional<std::string> duplicates_warning(const ValidationPlan& plan, const Labels& labels,
                                              std::span<const Values> features,
                                              std::span<const Values> valid_features);

}  // namespace tabmlp
