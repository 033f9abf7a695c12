// Any text is either a rule whose steps leave exactly one answer, or a UsageError.

#include <cstdint>
#include <cstdlib>

#include "tabmlp/error.h"
#include "validation/rule.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) try {
  using Kind = tabmlp::RuleStep::Kind;
  int answers = 0;
  for (const auto& step : tabmlp::parse_rule({reinterpret_cast<const char*>(data), size})) {
    answers += step.kind == Kind::compare ? 1 : step.kind == Kind::negate ? 0 : -1;
    if (answers < 1) std::abort();
  }
  if (answers != 1) std::abort();
  return 0;
} catch (const tabmlp::UsageError&) {
  return 0;
}
