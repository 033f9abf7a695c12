#pragma once

#include <string>
#include <vector>

#include "tabmlp/context.h"

// The entry point that the standalone program and the Python package's command both call.
namespace tabmlp::cli {

// Runs the `tabmlp` command on the arguments after its name, and returns its exit status.
// `host` may bring readers and writers of more file formats.
int run(const std::vector<std::string>& arguments, const Context& host = {});

}  // namespace tabmlp::cli
