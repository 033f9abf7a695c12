#include "train/settings.h"

namespace tabmlp {

std::vector<Setting> choose_settings(const std::string& preset, const Problem& /*problem*/) {
  if (preset == "fast")
    return {{.name = "fast", .hidden = {64, 64}, .epochs = 16, .batch_share = 0.5}};
  return {{.name = "deep", .batch_share = 0.5},
          {.name = "wavy", .epochs = 32, .decay = 0.005, .dropout = 0.05, .wiggle = 2}};
}

}  // namespace tabmlp
