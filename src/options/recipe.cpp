#include "options/recipe.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include "base/fail.h"
#include "base/files.h"
#include "options/registry.h"

namespace tabmlp {
namespace {

// A TOML value, as it would be typed after a flag.
std::string flag_text(const toml::node& node, const OptionInfo& info) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  if (const auto* whole = node.as_integer()) return fmt::to_string(whole->get());
  if (const auto* real = node.as_floating_point()) return fmt::to_string(real->get());
  fail<UsageError>("{} takes a plain value", info.name);
}

void set_from_toml(const OptionInfo& info, const toml::node& node, Options& options) {
  const toml::array* array = node.as_array();
  if (array == nullptr) return info.parse(flag_text(node, info), options);
  std::vector<std::string> items;
  for (const toml::node& item : *array) items.push_back(flag_text(item, info));
  if (info.is<option::Sizes>()) {
    info.parse(join(items, ","), options);
  } else if (const auto* names = std::get_if<option::Names Options::*>(&info.field)) {
    (options.**names).assign(items.begin(), items.end());
  } else if (const auto* texts = std::get_if<option::Texts Options::*>(&info.field)) {
    options.** texts = items;
  } else {
    fail<UsageError>("{} takes one value, not a list", info.name);
  }
}

template <class Scalar>
std::string toml_text(const Scalar& value) {
  return fmt::to_string(value);
}

std::string toml_text(const std::string& text) {
  std::string quoted = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\') quoted += '\\';
    const bool control = static_cast<unsigned char>(c) < ' ' || c == '\x7f';
    quoted += control ? fmt::format("\\u{:04x}", static_cast<int>(c)) : std::string(1, c);
  }
  return quoted + '"';
}

template <class Item>
std::string toml_text(const std::vector<Item>& items) {
  std::vector<std::string> texts;
  texts.reserve(items.size());
  for (const Item& item : items) texts.push_back(toml_text(item));
  return fmt::format("[{}]", join(texts, ", "));
}

}  // namespace

Options parse_recipe(std::string_view text, std::string_view source) {
  toml::table table;
  try {
    table = toml::parse(text);
  } catch (const toml::parse_error& error) {
    fail<UsageError>("{}, line {}: {}", source, error.source().begin.line, error.description());
  }
  Options options;
  for (const auto& [key, node] : table) {
    try {
      set_from_toml(find_option(key.str()), node, options);
    } catch (const UsageError& error) {
      fail<UsageError>("{}, line {}: {}", source, node.source().begin.line, error.what());
    }
  }
  return options;
}

Options read_recipe(const std::string& path) { return parse_recipe(read_file(path), path); }

std::string recipe_text(const Options& options) {
  std::string text;
  for (const OptionInfo& info : all_options()) {
    if (!info.is_set(options)) continue;
    const auto to_toml = [](const auto& value) { return toml_text(value); };
    text += fmt::format("{} = {}\n", info.name, info.visit_value(options, to_toml));
  }
  return text;
}

}  // namespace tabmlp
