#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "base/archive.h"
#include "base/buffer.h"
#include "base/named.h"
#include "encode/inputs.h"
#include "mlp/network.h"

namespace tabmlp {

enum class Loss { mse, mae, huber, poisson, binary_cross_entropy, cross_entropy, perceptron };
TABMLP_ENUM_NAMES(Loss, {mse, "mse"}, {mae, "mae"}, {huber, "huber"}, {poisson, "poisson"},
                  {binary_cross_entropy, "binary_cross_entropy"}, {cross_entropy, "cross_entropy"},
                  {perceptron, "perceptron"})
enum class Optimizer { sgd, adam, adamw, rosenblatt };
TABMLP_ENUM_NAMES(Optimizer, {sgd, "sgd"}, {adam, "adam"}, {adamw, "adamw"},
                  {rosenblatt, "rosenblatt"})
// `cycles` is RealMLP's coslog4, and `ramp` rises for a tenth of the steps and falls straight to 0.
// Under both, decay and dropout fade over the second half.
enum class Schedule { constant, inverse, plateau, cosine, cycles, ramp };
TABMLP_ENUM_NAMES(Schedule, {constant, "constant"}, {inverse, "inverse"}, {plateau, "plateau"},
                  {cosine, "cosine"}, {cycles, "cycles"}, {ramp, "ramp"})

struct Objective {
  Loss loss = Loss::mse;
  float huber_delta = 1;

  // Softmax and the perceptron sum over a row's outputs; other losses average them.
  [[nodiscard]] constexpr float per_output(int outputs) const {
    return loss >= Loss::cross_entropy ? 1.F : 1.F / static_cast<float>(outputs);
  }
};

struct BlockFactors {
  double learning_rate = 1;
  double weight_decay = 1;
};

// How a network is trained.
struct TrainConfig {
  Objective objective{};
  Optimizer optimizer = Optimizer::adam;
  double learning_rate = 1e-3;
  double weight_decay = 0;
  double l1 = 0;     // Rosenblatt's rule only
  double beta1 = 0;  // the momentum of SGD, too
  double beta2 = 0;
  double epsilon = 1e-8;
  bool nesterov = false;
  double clip_norm = 0;  // 0 is no clipping
  Schedule schedule = Schedule::constant;
  double schedule_power = 0;
  std::vector<BlockFactors> factors{};  // for each block of the Layout

  double dropout = 0;
  double embedding_dropout = 0;
  bool sparse_updates =
      false;                // update only those embedding and sparse rows that the batch touches
  bool allow_bf16 = false;  // products may round their inputs to bf16
  int batch_size = 64;
  bool shuffle = true;
  bool whole_batches = false;  // leave out an epoch's last rows if they fill no batch
  bool keep_outputs = false;   // fill LearnerState::seen_*

  // Decay is divided by the batch's rows, and Adam's epsilon has no bias correction.
  bool as_scikit_learn = false;
  std::int64_t earlier_steps = 0;  // on other rows, which the moments remember
};

// All that changes as a network trains.
struct LearnerState {
  Buffer weights, first_moments, second_moments;  // each by the Layout
  std::int64_t step = 0;
  std::int64_t total_steps = 0;  // the schedule's length
  double rate_scale = 1;         // lowered on a plateau

  // Since the training loop last cleared them: the batches' loss, and at most an epoch's outputs.
  double loss_sum = 0;
  std::int64_t loss_rows = 0;
  std::vector<std::uint32_t> seen_rows;
  std::vector<float> seen_outputs;  // [seen row][output]
};

// One step's change to one block; see update() in formulas-inl.h.
struct UpdateRule {
  Optimizer optimizer = Optimizer::sgd;
  bool nesterov = false;
  float learning_rate = 0;
  float keep = 1;  // what decoupled decay leaves of a weight
  float l2 = 0;
  float l1_total = 0;  // the L1 penalty of all steps so far
  float beta1 = 0, one_minus_beta1 = 1;
  float beta2 = 0, one_minus_beta2 = 1;
  float epsilon = 0;
};

// What the schedule gives for one step.
struct StepSchedule {
  std::int64_t pass = 0;  // over the learner's rows; the epoch, unless they are a shard
  std::size_t first = 0;  // the batch, as a range of that pass's order
  std::size_t rows = 0;
  std::uint64_t dropout_seed = 0;
  float dropout = 0;
  double learning_rate = 0;
  double weight_decay = 0;
  double first_correction = 1;   // Adam's 1 - beta1^t
  double second_correction = 1;  // and the root of 1 - beta2^t
  double l1_total = 0;
};

// Where a learner's rows are only a shard of its table.
struct ShardCursor {
  std::size_t all_rows = 0;  // that it trains on, in all shards; 0 if there are no others
  std::int64_t pass = 0;     // seeds the order of this shard's rows,
  std::int64_t step = 0;     // which begins at this step
};

// A network in training. Every random number depends only on its seed and step.
struct Learner {
  Network network;
  TrainConfig config;
  std::uint64_t seed = 0;
  Features features;
  const Targets* targets = nullptr;
  std::vector<std::uint32_t> rows;  // that it trains on
  ShardCursor cursor;
  LearnerState state;
  std::int64_t until = 0;  // the step at which a back end should stop

  [[nodiscard]] std::size_t batch_rows() const {
    return std::min<std::size_t>(config.batch_size, rows.size());
  }
  [[nodiscard]] std::int64_t steps_over(std::size_t count) const {
    const std::size_t batch = std::min<std::size_t>(config.batch_size, count);
    return static_cast<std::int64_t>(config.whole_batches ? count / batch : ceil_div(count, batch));
  }
  [[nodiscard]] std::int64_t steps_per_epoch() const {
    return steps_over(std::max(cursor.all_rows, rows.size()));
  }
  // Multiplications and additions in the dense products of one row's forward and backward pass.
  [[nodiscard]] double flops_per_row() const;

  void order_pass(std::int64_t pass, std::vector<std::uint32_t>& order) const;
  [[nodiscard]] StepSchedule schedule_at(std::int64_t step) const;
  [[nodiscard]] UpdateRule rule(const StepSchedule& schedule, std::size_t block) const;
};

void fields(Archive& archive, TrainConfig& config);
void fields(Archive& archive, LearnerState& state);

}  // namespace tabmlp
