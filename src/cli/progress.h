#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tabmlp/context.h"

namespace tabmlp::cli {

// The words and pictures for a run under way.
class ProgressView {
 public:
  void update(const Progress& progress, double seconds);

  // Everything that the latest point of the curves measured.
  [[nodiscard]] std::string point() const;
  // The share done, the score and the time left.
  [[nodiscard]] std::string line() const;
  // The same with a bar and small curves, as many of them as fit in `width` columns.
  [[nodiscard]] std::string bar(std::size_t width) const;

 private:
  [[nodiscard]] std::string time_left() const;

  Progress latest_;
  std::vector<double> losses_, scores_;
  // The pace is measured from the first update, since a resumed run does not start at zero.
  std::optional<double> first_seconds_;
  double first_fraction_ = 0;
  double seconds_ = 0;
};

}  // namespace tabmlp::cli
