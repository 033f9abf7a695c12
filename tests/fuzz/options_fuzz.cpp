// Any text is either a recipe that survives being written and read again, or a UsageError.

#include <cstdint>
#include <cstdlib>

#include "options/recipe.h"
#include "options/resolve.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace tabmlp;
  Options options;
  try {
    options = resolve(parse_recipe({reinterpret_cast<const char*>(data), size}, "recipe"));
  } catch (const UsageError&) {
    return 0;
  }
  const std::string text = recipe_text(options);
  if (recipe_text(parse_recipe(text, "recipe")) != text) std::abort();
  return 0;
}
