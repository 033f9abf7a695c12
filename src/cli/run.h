#pragma once

#include <string>
#include <vector>

#include "tabmlp/context.h"

namespace tabmlp::cli {

// Runs the `tabmlp` command on the arguments after its name, and returns its exit status.
int run(const std::vector<std::string>& arguments,
        const decltype(Context::read_other)& read_other = {});

}  // namespace tabmlp::cli
