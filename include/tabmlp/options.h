#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace tabmlp {

// The kinds of value an option takes. All start unset, so that layers of options can be merged.
namespace option {

using Flag = std::optional<bool>;
using Integer = std::optional<std::int64_t>;
using Real = std::optional<double>;
using Text = std::optional<std::string>;
using Sizes = std::optional<std::vector<int>>;

// Its flag is repeated, once for each item.
using Texts = std::vector<std::string>;

// Its flag takes a comma-separated list. A lone name converts, as in `.target = "price"`.
struct Names : std::vector<std::string> {
  using std::vector<std::string>::vector;
  Names(const char* name) { emplace_back(name); }  // NOLINT(google-explicit-constructor)
};

}  // namespace option

// Everything that can be asked of reading and training; options.def lists the fields.
struct Options {
#define TABMLP_OPTION(type, name, ...) option::type name{};
#include "tabmlp/options.def"
#undef TABMLP_OPTION
};

// Reads a TOML recipe whose keys are option names.
Options read_recipe(const std::string& path);

// The options that are set, as a TOML recipe.
std::string recipe_text(const Options& options);

// `base`, with every option that `overrides` sets replaced.
Options merge(Options base, const Options& overrides);

}  // namespace tabmlp
