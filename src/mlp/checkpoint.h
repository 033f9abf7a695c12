#pragma once

#include <string>
#include <vector>

#include "ensemble/plan.h"
#include "mlp/early_stopping.h"

namespace tabmlp {

// The state of a run in a file. Unlike a model, it is meant only for the release that wrote it.
class Checkpoint {
 public:
  // Resumes the plan's learners and the watches from the file, if it exists.
  Checkpoint(std::string path, const Dataset& dataset, Plan& plan,
             std::vector<EarlyStopping>& stoppings);

  // Often enough to lose little, and seldom enough to cost little.
  [[nodiscard]] bool due() const { return Clock::now() >= due_; }
  void save();

 private:
  void transfer(Archive& archive);

  std::string path_;
  Plan& plan_;
  std::vector<EarlyStopping>& stoppings_;
  std::string fingerprint_;  // of the options, the encoded rows and the splits
  Clock::time_point due_ = Clock::now();
};

}  // namespace tabmlp
