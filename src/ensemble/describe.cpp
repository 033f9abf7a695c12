#include "ensemble/describe.h"

#include <fmt/core.h>

#include "base/display.h"
#include "base/strings.h"
#include "table/unicode.h"

namespace tabmlp {

std::string describe_decision(const Model& model) {
  const std::vector<std::string>& classes = model.classes();
  if (const auto threshold = model.threshold()) {
    return fmt::format("It predicts {} from a probability of {} on.",
                       quote(classes[model.positive().value_or(0)]), number_text(*threshold));
  }
  if (model.costs().empty()) return "";
  std::vector<std::string> items;
  for (std::size_t k = 0; k < classes.size(); ++k)
    items.push_back(fmt::format("{}={}", classes[k], number_text(model.costs()[k], 3)));
  return fmt::format("It predicts the class of least expected cost, where mistakes cost {}.",
                     join_some(items));
}

}  // namespace tabmlp
