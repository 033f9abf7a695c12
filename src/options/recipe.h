#pragma once

#include <string_view>

#include "tabmlp/options.h"

// Reads recipes, which are TOML files of options.
namespace tabmlp {

// Parses TOML whose keys are option names. `source` names it in errors.
Options parse_recipe(std::string_view text, std::string_view source);

}  // namespace tabmlp
