#pragma once

#include <string>
#include <vector>

#include "encode/encoder.h"
#include "mlp/learner.h"

namespace tabmlp {

// One recipe for a tuned member: RealMLP's, made smaller and quicker. Averaging the folds does much
// of what dropout would, so most settings have little.
struct MemberConfig {
  std::string name;
  std::vector<int> hidden{};
  Activation activation = Activation::mish;
  double epochs = 0;         // at 10,000 rows; more on fewer
  double batch_share = 0.5;  // of the batch size that the number of rows calls for
  Schedule schedule = Schedule::cycles;
  double learning_rate = 0.1;
  double weight_decay = 0.02;
  double dropout = 0;
  double epsilon = 1e-8;
  double text_rate = 0.1;  // a factor of `learning_rate`

  int numeric_width = 3;
  double initial_frequency = 0;  // see initialise_tuned
  bool embed_categories = true;
  bool embed_exact_values = false;
  bool target_statistics = false;
};

// The settings that a tuned preset blends for such inputs, the most useful first.
std::vector<MemberConfig> choose_settings(const std::string& preset, const InputShape& shape);

}  // namespace tabmlp
