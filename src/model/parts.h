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

  // The blend's estimates [row][width] for `rows` of the inputs.
  [[nodiscard]] std::vector<double> estimate(const Inputs& inputs, RowSpan rows, Team& team,
                                             const Context& context) const;
  // Spreads the smoothing over summed estimates.
  void smooth(std::span<double> estimates) const;
  [[nodiscard]] Predictions to_predictions(std::vector<double> estimates) const;
};

void fields(Archive& archive, ModelParts& parts);

}  // namespace tabmlp
