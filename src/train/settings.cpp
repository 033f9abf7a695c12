#include "train/settings.h"

namespace tabmlp {

std::vector<Setting> choose_settings(const std::string& preset, const Problem& /*problem*/) {
  if (preset == "fast")
    return {{.name = "fast", .hidden = {64, 64}, .epochs = 16, .batch_share = 0.5}};
  return {{.name = "deep", .batch_share = 0.5}};
}

}  // namespace tabmlp
