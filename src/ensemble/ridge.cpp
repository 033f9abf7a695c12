#include "ensemble/ridge.h"

#include <Eigen/Eigenvalues>
#include <cmath>
#include <numeric>

#include "base/statistics.h"

namespace tabmlp {
namespace {

using Eigen::ArrayXd;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// Solves for centred x [row][input] and y. With the eigenvalues s of x'x, the fit at any penalty
// costs little, so many are tried. Generalised cross-validation (Golub, Heath and Wahba, 1979)
// estimates the leave-one-out error of each from its residuals and its degrees of freedom.
VectorXd solve(const MatrixXd& x, const VectorXd& y) {
  const Eigen::SelfAdjointEigenSolver<MatrixXd> solver(x.transpose() * x);
  const ArrayXd s = solver.eigenvalues().array().max(0);
  const ArrayXd projected = solver.eigenvectors().transpose() * (x.transpose() * y);
  ArrayXd best = ArrayXd::Zero(s.size());
  double least_error = HUGE_VAL;
  for (int step = -12; step <= 12; ++step) {
    const ArrayXd inverse = 1 / (s + std::pow(10, step / 2.0));
    const double residuals =
        y.squaredNorm() - (projected.square() * inverse * (2 - s * inverse)).sum();
    const double freedom = static_cast<double>(y.size()) - 1 - (s * inverse).sum();
    if (freedom < 1 || residuals / (freedom * freedom) >= least_error) continue;
    least_error = residuals / (freedom * freedom);
    best = projected * inverse;
  }
  return solver.eigenvectors() * best.matrix();
}

}  // namespace

Ridge fit_member(const RidgeConfig& config, const Features& features, const Targets& targets,
                 RowSpan rows) {
  const Matrix<float>& dense = features.shared->dense;
  const auto width = static_cast<Eigen::Index>(dense.width);
  Ridge ridge;
  for (std::size_t target = 0; target < targets.values.width; ++target) {
    Rows known = sample_rows(rows, config.most_rows);
    std::erase_if(known,
                  [&](std::uint32_t row) { return std::isnan(targets.values[row][target]); });
    MatrixXd x(known.size(), width);
    VectorXd y(known.size());
    VectorXd weights(known.size());
    for (Eigen::Index i = 0; i < y.size(); ++i) {
      x.row(i) = Eigen::RowVectorXf::Map(dense[known[i]], width).cast<double>();
      y[i] = targets.values[known[i]][target];
      weights[i] = targets.weight_of(known[i]);
    }
    const VectorXd fractions = weights / weights.sum();
    const Eigen::RowVectorXd means = fractions.transpose() * x;
    const double mean = fractions.dot(y);
    // Scaling each row by the root of its weight turns weighted least squares into the usual kind.
    const VectorXd roots = weights.cwiseSqrt();
    const VectorXd beta =
        solve(roots.asDiagonal() * (x.rowwise() - means), roots.array() * (y.array() - mean));
    ridge.coefficients.insert(ridge.coefficients.end(), beta.begin(), beta.end());
    ridge.intercepts.push_back(static_cast<float>(mean - means.dot(beta)));
  }
  return ridge;
}

void Ridge::predict(const Features& features, RowSpan rows, TrainedMlp::Workspace& /*workspace*/,
                    float* outputs) const {
  const std::size_t width = inputs();
  for (const std::uint32_t row : rows) {
    const float* x = features.shared->dense[row];
    for (std::size_t j = 0; j < intercepts.size(); ++j)
      *outputs++ = std::inner_product(x, x + width, &coefficients[j * width], intercepts[j]);
  }
}

std::vector<LayerSummary> summarise(const Ridge& ridge) {
  return {{"ridge regression", static_cast<int>(ridge.inputs()),
           static_cast<int>(ridge.intercepts.size()),
           ridge.coefficients.size() + ridge.intercepts.size()}};
}

bool fits(const Ridge& ridge, const InputShape& shape, int /*target_encoded*/, int outputs) {
  return std::ssize(ridge.intercepts) == outputs && shape.dense > 0 &&
         std::ssize(ridge.coefficients) == std::int64_t{shape.dense} * outputs;
}

void fields(Archive& archive, Ridge& ridge) {
  archive("coefficients", ridge.coefficients);
  archive("intercepts", ridge.intercepts);
}

}  // namespace tabmlp
