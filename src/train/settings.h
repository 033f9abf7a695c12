#pragma once

#include <string>
#include <vector>

#include "net/network.h"
#include "train/problem.h"

namespace tabmlp {

// One recipe for a tuned member. The defaults are RealMLP's, made smaller and quicker.
struct Setting {
  std::string name;
  std::vector<int> hidden = {128, 128, 128};
  Activation activation = Activation::mish;
  double epochs = 24;      // at 10,000 rows; more on fewer
  double batch_share = 1;  // of the batch size that the number of rows calls for
  double rate = 0.1;
  double decay = 0.02;
  double dropout = 0.1;

  int curve_width = 5;
  double line_rate = 0.1;  // like the next two, a factor of `rate`
  double knot_rate = 0.2;
  double table_rate = 1;
  double wiggle = 0;  // see initialise_tuned

  bool embed_categories = true;
  bool embed_exact_values = false;
  bool target_statistics = false;
  double text_rate = 1;
};

// The settings that a tuned preset blends for this problem, the most useful first.
std::vector<Setting> choose_settings(const std::string& preset, const Problem& problem);

}  // namespace tabmlp
