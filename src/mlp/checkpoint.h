#pragma once

#include <span>
#include <string>

#include "mlp/backend.h"
#include "mlp/training_run.h"

namespace tabmlp {

// The state of some runs in a file. Unlike a model, it is meant only for the release that wrote it.
class Checkpoint {
 public:
  // Resumes the runs from the file, if it exists. This must happen before a back end is made for
  // them. `fingerprint` stands for the data and the options, and a file with another is refused.
  Checkpoint(std::string path, std::string fingerprint, std::span<TrainingRun* const> runs,
             const Context& context);

  // Saving is due often enough to lose little, and seldom enough to cost little.
  [[nodiscard]] bool due() const { return Clock::now() >= due_; }
  void save(Backend& backend);

 private:
  void transfer(Archive& archive);

  std::string path_;
  std::string fingerprint_;
  std::span<TrainingRun* const> runs_;
  Clock::time_point due_ = Clock::now();
  bool was_cut_short_ = false;
};

}  // namespace tabmlp
