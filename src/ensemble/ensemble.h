#pragma once

#include <functional>
#include <span>
#include <vector>

#include "ensemble/calibration.h"
#include "ensemble/member.h"
#include "objective/target_transform.h"

namespace tabmlp {

// Turns encoded rows into predictions: a weighted mean of the members' estimates, then calibration.
// objective/target_transform.h defines outputs, estimates and predictions.
struct Ensemble {
  TargetTransform target;
  std::vector<Member> members;
  // In a version 1 model, the members of a configuration average their outputs before the link.
  // That understates rare classes, so in later models every member gives an estimate of its own.
  bool averages_outputs = false;
  Calibration calibration;
  double smoothing = 0;  // The fraction of probability that is spread evenly over the classes.

  // The members that `keep` accepts, as an ensemble of their own.
  [[nodiscard]] Ensemble select(const std::function<bool(const Member&)>& keep) const;

  // These return [row][width] for some rows of the inputs. Raw estimates are not yet calibrated.
  [[nodiscard]] std::vector<double> raw_estimates(const Inputs& inputs, RowSpan rows,
                                                  ThreadPool& pool, const Context& context) const;
  [[nodiscard]] std::vector<double> predict(const Inputs& inputs, RowSpan rows, ThreadPool& pool,
                                            const Context& context) const;

  // Adds one member's outputs [row][output] to the raw estimates, and must be called for each
  // member in order. `sums` is shaped like the outputs, starts at zero and carries over the calls.
  void add_member(std::size_t index, std::span<const float> outputs, float* sums,
                  double* estimates) const;
  // How many members' outputs, ending with this one's, make one estimate. It is 0 if more follow.
  [[nodiscard]] std::size_t averaged_at(std::size_t index) const;

  // Both work in place. finish() calibrates, smooths and converts to the user's units.
  void smooth(std::span<double> estimates) const;
  void finish(std::span<double> estimates, std::span<const double> exposure = {}) const;
};

}  // namespace tabmlp
