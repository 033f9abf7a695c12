#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tabmlp/context.h"

// Formats the progress of a training run as text.
namespace tabmlp::cli {

// Keeps the history of losses and scores, for sparklines and for estimating the time left.
class ProgressView {
 public:
  void update(const Progress& progress, double seconds);

  // All losses and scores of the latest evaluation, as --log-every prints them.
  [[nodiscard]] std::string point() const;
  // The percentage done, the time left, the loss and the score.
  [[nodiscard]] std::string line() const;
  // The same with a progress bar and sparklines, as far as they fit in `width` columns.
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
