#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/files.h"
#include "base/formats.h"
#include "cli/commands.h"

// Checks the paths on a command line before any work is done.
namespace tabmlp::cli {

struct NamedPath {
  std::string argument;  // such as "--oof"
  std::optional<std::string> path;
  std::optional<Output> contents{};  // what an output will hold, for checking its extension
};

inline NamedPath json_output(const Request& request) {
  return {"--json", request.json ? std::optional<std::string>("-") : std::nullopt};
}

inline NamedPath report_output(const Request& request) {
  return {"--report", request.report, Output::report};
}

inline bool report_takes_standard_output(const Request& request) {
  return request.report && is_standard_output(*request.report);
}

// Throws if an output cannot be written, has the extension of another format, or would replace an
// input or another output. Paths that are not given are skipped.
void check_paths(std::vector<NamedPath> inputs, std::vector<NamedPath> outputs,
                 const Context& context);

}  // namespace tabmlp::cli
