#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "base/named.h"
#include "tabmlp/options.h"

// The table of all options, built from options.def. Flags, recipes, help and Python's arguments all
// derive from it.
namespace tabmlp {

enum class OptionGroup {
  reading,
  columns,
  goal,
  preparation,
  text,
  network,
  training,
  validation,
  forecast,
  run
};
TABMLP_ENUM_NAMES(OptionGroup, {reading, "reading"}, {columns, "columns"}, {goal, "goal"},
                  {preparation, "preparation"}, {text, "text"}, {network, "network"},
                  {training, "training"}, {validation, "validation"}, {forecast, "forecast"},
                  {run, "run"})

// A family is a group of presets with the same defaults. Tuned covers fast, default and best.
enum class Family { tuned, plain, perceptron };
TABMLP_ENUM_NAMES(Family, {tuned, "tuned"}, {plain, "plain"}, {perceptron, "perceptron"})

// One entry of options.def.
struct OptionInfo {
  std::string_view name;
  std::variant<option::Flag Options::*, option::Integer Options::*, option::Real Options::*,
               option::Text Options::*, option::Sizes Options::*, option::Texts Options::*,
               option::Names Options::*>
      field;
  OptionGroup group;
  std::array<std::string_view, 3> defaults;  // indexed by Family; "-" if the option does not apply
  // An interval such as "[0,1)" for a number, or choices such as "l1|l2" for a text.
  std::string_view allowed;
  std::string_view help;

  [[nodiscard]] std::string flag() const;  // "--batch-size"
  [[nodiscard]] bool applies_to(Family family) const { return default_for(family) != "-"; }
  [[nodiscard]] std::string_view default_for(Family family) const {
    return defaults.at(static_cast<std::size_t>(family));
  }
  template <class Kind>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<Kind Options::*>(field);
  }

  [[nodiscard]] bool is_set(const Options& options) const;
  // Calls `visit` with the value of an option that is set: a bool, number, string or vector.
  template <class Visit>
  auto visit_value(const Options& options, const Visit& visit) const {
    const auto unwrap = [&](auto member) {
      if constexpr (std::is_base_of_v<option::Texts, std::decay_t<decltype(options.*member)>>) {
        return visit(static_cast<const option::Texts&>(options.*member));
      } else {
        return visit((options.*member).value());
      }
    };
    return std::visit(unwrap, field);
  }
  void copy(const Options& from, Options& to) const;
  // Sets the option from the text that follows its flag. For a list of names or texts, it appends.
  void parse(std::string_view text, Options& options) const;
  // Throws UsageError if the option holds a value that is not allowed.
  void check(const Options& options) const;
};

std::span<const OptionInfo> all_options();

// Takes "batch_size" or "batch-size". An unknown name is a UsageError with a suggestion.
const OptionInfo& find_option(std::string_view name);

}  // namespace tabmlp
