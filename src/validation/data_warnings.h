#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/thread_pool.h"
#include "schema/values.h"
#include "validation/leaks.h"

// Checks a table before training for missing values, outliers and leaks. `inspect` and `train` both
// take their warnings from here.
namespace tabmlp {

// What looks wrong in one column. Each field is text for a warning, or empty.
struct Findings {
  std::string mostly_missing{};
  std::string outlier{};
  std::string leak{};
};

// Checks the targets on construction, and then features one at a time. `targets` must outlive it.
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
