#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "base/thread_pool.h"
#include "encode/encoder.h"
#include "encode/target_encoder.h"
#include "ensemble/calibration.h"
#include "mlp/cpu/mlp.h"
#include "mlp/network.h"
#include "objective/target_transform.h"
#include "schema/schema.h"
#include "tabmlp/model.h"
#include "validation/drift.h"

namespace tabmlp {

// One trained network.
struct Member {
  std::string setting;
  Network network;
  Buffer parameters;
  TargetEncoder statistics;
  double temperature = 1;
  double share = 1;  // of the blend; all members' add up to 1
};

struct ModelParts {
  Options options;
  Schema schema;
  Encoder encoder;
  TargetTransform target;
  std::vector<Member> members;
  // In a version 1 model, the members of a setting average their outputs before the link. That
  // understates rare classes, so in later ones every member gives an estimate of its own.
  bool averages_outputs = false;
  Calibration calibration;
  double smoothing = 0;  // the share of probability that is spread evenly over the classes
  // [target][evenly spaced quantile] of validation rows' residuals, on the scale of estimates.
  std::vector<double> residuals;
  std::vector<Curve> history;
  std::optional<Validation> validation;
  std::vector<ColumnProfile> profiles;  // for each feature column
  std::vector<std::string> warnings;    // that training gave about the data and the score

  std::vector<cpu::Mlp> mlps;  // over the members' parameters, which must then stay in place
  void prepare_mlps();

  // Whether this is the last of the neighbouring members that give one estimate together.
  [[nodiscard]] bool ends_estimate(std::size_t member) const {
    return !averages_outputs || member + 1 == members.size() ||
           members[member + 1].setting != members[member].setting;
  }
  // Moves one row's outputs, summed over `count` members, into its estimate.
  void add_average(const Member& last, double count, double share, float* sums,
                   double* estimate) const;

  // The blend's estimates [row][width] for `rows` of the inputs, or one member's.
  [[nodiscard]] std::vector<double> estimate(const Inputs& inputs, RowSpan rows, ThreadPool& pool,
                                             const Context& context,
                                             std::optional<std::size_t> only = {}) const;
  // The same before calibration and smoothing.
  [[nodiscard]] std::vector<double> raw_estimate(const Inputs& inputs, RowSpan rows,
                                                 ThreadPool& pool, const Context& context,
                                                 std::optional<std::size_t> only = {}) const;
  // Applies the calibration and then the smoothing to raw estimates.
  void calibrate(std::span<double> estimates) const;
  void smooth(std::span<double> estimates) const;

  // Adds labels to finished values [row][width].
  [[nodiscard]] Predictions to_predictions(std::vector<double> values) const;
};

void fields(Archive& archive, ModelParts& parts);

}  // namespace tabmlp
