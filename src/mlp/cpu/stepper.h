#pragma once

#include <cstdint>
#include <vector>

#include "base/buffer.h"
#include "base/thread_pool.h"
#include "mlp/cpu/inverted_index.h"
#include "mlp/cpu/mlp.h"
#include "mlp/learner.h"

namespace tabmlp::cpu {

// Takes one learner's training steps, in two phases that `threads` share:
//
//   1. each block of the batch's rows goes forward, through the loss and back;
//   2. each tile of parameters gets its gradient, over the whole batch, and at once its update.
//
// No sum crosses two tasks, so the thread count changes no bit.
class Stepper {
 public:
  // With `keep_gradient`, or clipping, the whole gradient is stored before any update.
  Stepper(const Kernels& kernels, Learner& learner, int threads, bool keep_gradient = false);

  void step();

  // The mean loss of the next step's batch, whose gradient it stores without changing a weight.
  double compute_gradient();
  [[nodiscard]] const Buffer& gradient() const { return gradient_; }

  [[nodiscard]] const Mlp& mlp() const { return mlp_; }
  void weights_changed() { mlp_.refresh(); }

 private:
  // Phase 2's tasks. `first` and `count` are rows of weights, or curves; an embedding's task takes
  // the `first` of `count` shares of its postings.
  struct Tile {
    Part part;
    int layer;
    int first;
    int count;
  };

  void plan_tiles();
  void pass_rows(std::size_t first, std::size_t count, float* scratch);
  void build_inverted_indexes();
  void record_outputs();
  void weight_gradient(const Tile& tile, float* scratch);
  void unit_gradient(const Tile& tile, float* scratch);
  void numeric_gradient(const Tile& tile, float* scratch);
  void embedding_gradient(const Tile& tile, float* scratch);
  void deliver(Part part, int layer, std::size_t at, ConstView gradient, int rows, int columns,
               const std::uint32_t* which = nullptr);
  void apply(std::size_t block, std::size_t at, ConstView gradient, int rows, int columns,
             const std::uint32_t* which);
  void clip_and_apply();

  const Kernels& kernels_;
  Learner& learner_;
  ThreadPool pool_;
  Mlp mlp_;
  Activations batch_;
  Buffer gradient_;  // empty if each tile is applied at once
  InvertedIndex sparse_index_, categorical_index_;
  std::vector<Tile> tiles_;
  std::vector<Buffer> scratch_;  // for each thread
  std::vector<std::uint32_t> unit_keys_;
  std::vector<float> losses_;  // for each row of the batch

  std::int64_t ordered_pass_ = -1;
  std::vector<std::uint32_t> order_;
  StepSchedule schedule_;
  RowSpan rows_;
};

}  // namespace tabmlp::cpu
