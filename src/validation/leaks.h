#pragma once

#include <string>
#include <vector>

#include "schema/values.h"

namespace tabmlp {

// Finds features that alone all but determine one target.
class LeakDetector {
 public:
  // `target` must outlive the detector.
  explicit LeakDetector(const Values& target);

  // A warning with its remedy, if this feature is one of those.
  [[nodiscard]] std::string check(const ColumnSchema& schema, const Values& column) const;

  // Some rows in random order, with their class indices or the ranks of their targets.
  struct Sample {
    std::vector<std::uint32_t> rows;
    std::vector<double> targets;
    bool classes = false;
  };

 private:
  const Values* target_;
  // A column of many levels needs the larger one for its levels to recur.
  Sample small_, large_;
};

}  // namespace tabmlp
