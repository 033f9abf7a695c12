#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/commands.h"

namespace tabmlp::cli {

struct NamedPath {
  std::string argument;  // such as "--oof"
  std::optional<std::string> path;
};

inline NamedPath json_output(const Request& request) {
  return {"--json", request.json ? std::optional<std::string>("-") : std::nullopt};
}

// Throws, before any work is done, if an output cannot be written or would replace an input or
// another output. Paths that are not given are skipped.
void check_paths(std::vector<NamedPath> inputs, std::vector<NamedPath> outputs);

}  // namespace tabmlp::cli
