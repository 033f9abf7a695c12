#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/commands.h"

namespace tabmlp::cli {

// Gives nothing after printing help or the version. Throws UsageError.
std::optional<Request> parse_arguments(const std::vector<std::string>& arguments);

}  // namespace tabmlp::cli
