#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/commands.h"

// Parses the command line. arguments.cpp declares each command with its flags and help.
namespace tabmlp::cli {

// Returns nothing if it printed help or the version. Throws UsageError for bad arguments.
std::optional<Request> parse_arguments(const std::vector<std::string>& arguments);

}  // namespace tabmlp::cli
