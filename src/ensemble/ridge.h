#pragma once

#include <string_view>
#include <vector>

#include "encode/encoder.h"
#include "mlp/inference.h"
#include "tabmlp/model.h"

// Ridge regression on the dense inputs, as a member of an ensemble. Those inputs are clipped and
// rescaled columns, so it fits a smooth additive law, and on a small table it errs less than a
// network does.
namespace tabmlp {

struct RidgeConfig {
  std::size_t most_rows = 20'000;  // More would cost time and hardly change the coefficients.
};

struct Ridge {
  std::vector<float> coefficients;  // [output][dense input]
  std::vector<float> intercepts;    // [output]

  [[nodiscard]] std::size_t inputs() const { return coefficients.size() / intercepts.size(); }
  void predict(const Features& features, RowSpan rows, TrainedMlp::Workspace& workspace,
               float* outputs) const;
};

// Chooses each target's penalty by generalised cross-validation on `rows`.
Ridge fit_member(const RidgeConfig& config, const Features& features, const Targets& targets,
                 RowSpan rows);

constexpr std::string_view kind_of(const Ridge& /*ridge*/) { return "ridge"; }
inline double forward_flops(const Ridge& ridge) {
  return 2 * static_cast<double>(ridge.coefficients.size());
}
std::vector<LayerSummary> summarise(const Ridge& ridge);
bool fits(const Ridge& ridge, const InputShape& shape, int target_encoded, int outputs);
void fields(Archive& archive, Ridge& ridge);

}  // namespace tabmlp
