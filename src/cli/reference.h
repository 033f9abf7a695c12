#pragma once

#include <string>

#include "options/registry.h"

// How options are described, in --help and in docs/options.md.
namespace tabmlp::cli {

std::string title_of(OptionGroup group);
std::string value_name(const OptionInfo& info);     // such as "NUMBER"
std::string opposite_flag(const OptionInfo& info);  // "--no-shuffle", or "--header"
std::string choices_of(const OptionInfo& info);     // empty unless it takes one of some words
std::string defaults_of(const OptionInfo& info);    // such as "plain: 0.001; perceptron: 1"

// The text of docs/options.md.
std::string options_page();

}  // namespace tabmlp::cli
