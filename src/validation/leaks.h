#pragma once

#include <string>
#include <vector>

#include "schema/values.h"

// Detects target leakage: a feature that on its own almost determines the target.
namespace tabmlp {

// Tests features against one target.
class LeakDetector {
 public:
  // `target` must outlive the detector.
  explicit LeakDetector(const Values& target);

  // A warning with its remedy if this feature leaks the target, and otherwise an empty string.
  [[nodiscard]] std::string check(const ColumnSchema& schema, const Values& column) const;

  // A sample of rows in random order. `targets` has each one's class index, or the rank of its
  // number.
  struct Sample {
    std::vector<std::uint32_t> rows;
    std::vector<double> targets;
    bool classes = false;
  };

 private:
  const Values* target_;
  // A column with many levels needs the large sample, so that its levels repeat within it.
  Sample small_, large_;
};

}  // namespace tabmlp
