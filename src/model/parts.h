#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/buffer.h"
#include "base/team.h"
#include "cpu/pass.h"
#include "features/encoder.h"
#include "features/schema.h"
#include "features/target_code.h"
#include "features/target_statistics.h"
#include "net/network.h"
#include "tabmlp/model.h"

namespace tabmlp {

// One trained network.
struct Member {
  std::string setting;
  Network network;
  Buffer parameters;
  TargetStatistics statistics;
  double temperature = 1;
  double share = 1;  // of the blend; all members' add up to 1
};

struct ModelParts {
  Options options;
  Schema schema;
  Encoder encoder;
  TargetCode target;
  std::vector<Member> members;
  double smoothing = 0;  // the share of probability that is spread evenly over the classes
  // [target][evenly spaced quantile] of validation rows' residuals, on the scale of estimates.
  std::vector<double> residuals;
  std::vector<Curve> history;
  std::optional<Validation> validation;

  std::vector<cpu::Pass> passes;  // over the members' parameters, which must then stay in place
  void prepare_passes();

  // A setting's members are neighbours, and average their outputs: averaging their probabilities,
  // each calibrated already, would leave the whole too timid. Settings then mix their estimates.
  [[nodiscard]] bool ends_setting(std::size_t member) const {
    return member + 1 == members.size() || members[member + 1].setting != members[member].setting;
  }
  // Moves one row's outputs, summed over `count` members, into its estimate.
  void add_setting(const Member& last, double count, double share, float* sums,
                   double* estimate) const;

  // The blend's estimates [row][width] for `rows` of the inputs, or one member's.
  [[nodiscard]] std::vector<double> estimate(const Inputs& inputs, RowSpan rows, Team& team,
                                             const Context& context,
                                             std::optional<std::size_t> only = {}) const;
  // Spreads the smoothing over summed estimates.
  void smooth(std::span<double> estimates) const;
  [[nodiscard]] Predictions to_predictions(std::vector<double> estimates) const;
};

void fields(Archive& archive, ModelParts& parts);

}  // namespace tabmlp
