#pragma once

#include <string>
#include <vector>

namespace tabmlp::cli {

// Runs the `tabmlp` command on the arguments after its name, and returns its exit status.
int run(const std::vector<std::string>& arguments);

}  // namespace tabmlp::cli
