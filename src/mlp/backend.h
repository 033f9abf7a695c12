#pragma once

#include <cstddef>
#include <span>

#include "encode/inputs.h"
#include "mlp/learner.h"
#include "tabmlp/context.h"

namespace tabmlp {

struct OutputRequest {
  std::size_t learner = 0;
  RowSpan rows;
  float* outputs = nullptr;  // [row][output]
};

// A device's side of training. It is made for a set of learners that outlive it, and starts from
// their state. Everything else, from schedules to stopping, belongs to the one training loop.
class Backend {
 public:
  virtual ~Backend() = default;

  // Takes each learner's step towards its `until`, and returns early once `pause` has passed or
  // the run is cancelled. Where it pauses never changes the result.
  virtual void advance(Clock::time_point pause, const Context& context) = 0;

  // The last layer's outputs under the current weights.
  virtual void predict(std::span<const OutputRequest> requests) = 0;

  // Brings a learner's weights, and its moments if asked, up to date in host memory.
  virtual void fetch(std::size_t learner, bool moments) = 0;
};

}  // namespace tabmlp
