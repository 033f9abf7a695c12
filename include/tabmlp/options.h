#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// The options for reading and training, which the command line, recipes and Python all share. A
// recipe is a TOML file of options.
namespace tabmlp {

// The kinds of value an option takes. All start unset, so that layers of options can be merged.
namespace option {

using Flag = std::optional<bool>;
using Integer = std::optional<std::int64_t>;
using Real = std::optional<double>;
using Text = std::optional<std::string>;
using Sizes = std::optional<std::vector<int>>;

// A list whose command-line flag is repeated, once for each item.
using Texts = std::vector<std::string>;

// A list whose command-line flag separates the items with commas. A single name converts to it, as
// in `.target = "price"`.
struct Names : std::vector<std::string> {
  using std::vector<std::string>::vector;
  Names(const char* name) { emplace_back(name); }  // NOLINT(google-explicit-constructor)
};

}  // namespace option

// It has one field for each option. options.def lists and describes them.
struct Options {
#define TABMLP_OPTION(type, name, ...) option::type name{};
#include "tabmlp/options.def"
#undef TABMLP_OPTION
};

// Reads a TOML recipe whose keys are option names.
Options read_recipe(const std::string& path);

// Returns the options that are set, as a TOML recipe.
std::string recipe_text(const Options& options);

// Returns `base` with every option that is set in `overrides` replaced.
Options merge(Options base, const Options& overrides);

}  // namespace tabmlp
