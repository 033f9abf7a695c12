#pragma once

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "encode/target_encoder.h"
#include "ensemble/mlp_member.h"
#include "ensemble/naive_bayes.h"
#include "ensemble/ridge.h"

// A member is one fitted predictor of an ensemble. Each kind of predictor P offers the following,
// and export/onnx.cpp has a function that writes it as a graph.
//
//   P::predict(features, rows, workspace, outputs)  Writes the outputs [row][output].
//   kind_of(P)                                      Its name in a model file.
//   fields(archive, P)                              Saves and loads it.
//   fits(P, shape, target_encoded, outputs)         Whether a loaded one suits these sizes.
//   summarise(P), forward_flops(P)                  Its layers, and the cost of one row.
//
// Networks are trained together by the training loop. Any other kind has a configuration C, and a
// function fit_member(C, encoded, rows) that returns a P.
namespace tabmlp {

// What to fit on each fold. Users know a configuration as a "setting", by this name.
struct MemberConfig {
  std::string name;
  std::variant<PlainMlpConfig, TunedMlpConfig, RidgeConfig, NaiveBayesConfig> kind;
};

struct Member {
  using Workspace = TrainedMlp::Workspace;

  std::string setting;  // The name of its configuration.
  std::size_t fold = 0;
  TargetEncoder target_encoder{};  // It makes the inputs that are this member's own.
  std::variant<TrainedMlp, Ridge> predictor{};
  double temperature = 1;  // A classifier's outputs are divided by it.
  double weight = 1;       // The weights of all members add up to 1.

  // Makes room for this member's own inputs beside the shared ones. predict() fills it.
  [[nodiscard]] Features features(const Inputs& inputs) const {
    return {&inputs, Matrix<float>(inputs.rows, target_encoder.width())};
  }
  // Writes the outputs [row][output]. Threads may share `member_features` if their rows differ.
  void predict(Features& member_features, RowSpan rows, Workspace& workspace,
               float* outputs) const {
    target_encoder.apply(*member_features.shared, rows, member_features.target_encoded);
    std::visit([&](const auto& kind) { kind.predict(member_features, rows, workspace, outputs); },
               predictor);
  }
  [[nodiscard]] const TrainedMlp* mlp() const { return std::get_if<TrainedMlp>(&predictor); }
  // A network can err wildly on an odd row, so its estimates may be clipped. Those of a linear
  // model are not, since a linear law does take new rows beyond the range of the training targets.
  [[nodiscard]] bool may_clip() const { return mlp() != nullptr; }
};

// What fitting one configuration on one fold gives. It is all that blending and calibration see.
struct FoldResult {
  Member member;
  // The configuration's out-of-fold outputs for this fold's validation rows: [row][output].
  std::vector<float> outputs{};
  std::optional<Curve> curve{};  // Only a member that is trained by steps has one.
};

using FoldResults = std::vector<std::vector<FoldResult>>;  // [configuration][fold]

}  // namespace tabmlp
