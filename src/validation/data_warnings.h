#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/thread_pool.h"
#include "schema/values.h"
#include "validation/leaks.h"

namespace tabmlp {

// What looks wrong in one column. Each part is empty, or words to put into a warning.
struct Findings {
  std::string mostly_missing{};
  std::string outlier{};
  std::string leak{};
};

// Looks for what is wrong in a table before any training. `inspect` and `train` both warn from
// here.
class DataChecks {
 public:
  DataChecks(const Schema& schema, std::span<const Values> targets);

  [[nodiscard]] Findings check_feature(const ColumnSchema& schema, const Values& column) const;
  // The warnings about the targets, and about features with these findings.
  [[nodiscard]] std::vector<std::string> warnings(std::span<const Findings> features) const;

 private:
  std::vector<std::string> about_targets_;
  std::vector<LeakDetector> detectors_;
};

// The warnings of the targets and of every feature.
std::vector<std::string> data_warnings(const Schema& schema, std::span<const Values> targets,
                                       std::span<const Values> features, ThreadPool& pool);

}  // namespace tabmlp
