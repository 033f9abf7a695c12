#include "tune/search_space.h"

#include <algorithm>
#include <array>

#include "base/fail.h"
#include "options/resolve.h"

namespace tabmlp {
namespace {

constexpr std::size_t kMostCombinations = 1000;

struct Dimension {
  Family family;
  std::string_view sweep;
};

// The random search's space for each family of presets. A value that is listed twice is drawn twice
// as often.
constexpr std::array<Dimension, 14> kDimensions = {{
    {Family::tuned, "hidden=64,64/128,128/128,128,128/256,256/256,256,256/128,128,128,128"},
    {Family::tuned, "activation=mish/mish/relu/selu/gelu"},
    {Family::tuned, "dropout=0/0.05/0.1/0.2/0.35"},
    {Family::tuned, "lr_scale=0.25/0.5/1/1.5/2.5"},
    {Family::tuned, "batch_size=32/64/128/256"},
    {Family::plain, "hidden=32/128/64,64/128,64/256,128/128,128,128/256,256,256"},
    {Family::plain, "activation=relu/relu/gelu/silu/tanh"},
    {Family::plain, "dropout=0/0/0.1/0.2/0.4"},
    {Family::plain, "lr=0.0003/0.001/0.003/0.01"},
    {Family::plain, "weight_decay=0/0.00001/0.0001/0.001/0.01"},
    {Family::plain, "batch_size=32/64/128/256"},
    {Family::plain, "schedule=constant/cosine/cosine"},
    {Family::perceptron, "penalty=l2/l1/elasticnet"},
    {Family::perceptron, "alpha=0.0000001/0.000001/0.00001/0.0001/0.001"},
}};

struct Sweep {
  const OptionInfo* info;
  std::vector<std::string> values;
};

Sweep parse_sweep(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos) {
    fail<UsageError>("--sweep takes an option and its values, as activation=relu/tanh, not '{}'",
                     text);
  }
  const OptionInfo& info = find_option(trim(text.substr(0, equals)));
  // Trials are ranked against each other, so they must be scored on the same rows in the same way.
  constexpr auto kShared = std::to_array<std::string_view>(
      {"target", "id", "weight", "task", "metric", "holdout", "fold_column", "group", "time"});
  if (info.group == OptionGroup::reading || info.group == OptionGroup::run ||
      std::ranges::count(kShared, info.name) > 0) {
    fail<UsageError>("{} cannot be swept, since all trials must share it", info.flag());
  }
  return {&info, split(text.substr(equals + 1), '/')};
}

}  // namespace

std::vector<Options> expand_sweeps(const std::vector<std::string>& sweeps) {
  std::vector<Options> combinations(1);
  for (const std::string& text : sweeps) {
    const auto [info, values] = parse_sweep(text);
    if (info->is_set(combinations[0])) {
      fail<UsageError>("{} is swept twice; list all its values in one --sweep", info->flag());
    }
    if (combinations.size() * values.size() > kMostCombinations) {
      fail<UsageError>("the sweeps give more than {} combinations; list fewer values",
                       kMostCombinations);
    }
    std::vector<Options> longer;
    for (const Options& combination : combinations) {
      for (const std::string& value : values) info->parse(value, longer.emplace_back(combination));
    }
    combinations = std::move(longer);
  }
  return combinations;
}

Options draw_options(const Options& fixed, Random& random) {
  Options drawn;
  for (const auto& [family, sweep] : kDimensions) {
    const auto [info, values] = parse_sweep(sweep);
    if (family != family_of(fixed) || info->is_set(fixed)) continue;
    Options more = drawn;
    info->parse(values[random.below(static_cast<std::uint32_t>(values.size()))], more);
    try {
      resolve(merge(fixed, more));
      drawn = more;
    } catch (const UsageError&) {
      // The drawn value conflicts with the other options, as dropout does with no hidden layer, so
      // this option is left unset.
    }
  }
  return drawn;
}

}  // namespace tabmlp
