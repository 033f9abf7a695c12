#pragma once

#include <span>

#include "train/problem.h"

// Signs that a validation score will be better than the model deserves.
namespace tabmlp {

// Names any feature that, alone, all but determines the target.
void warn_of_leaks(const Problem& problem, std::span<const Values> columns, Team& team,
                   const Context& context);

// Counts validation rows that also stand, target and all, among their member's training rows.
void warn_of_duplicates(const Problem& problem, const Context& context);

}  // namespace tabmlp
