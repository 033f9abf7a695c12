#include "mlp/early_stopping.h"

#include <algorithm>

namespace tabmlp {

// As in scikit-learn, a gain must beat the least error so far by `min_delta`. That least error is
// updated even by an improvement too small to count as a gain.
void EarlyStopping::apply_patience(const StoppingConfig& config, double decisive_error,
                                   double& learning_rate_scale) {
  const bool gained = decisive_error < least_error - config.min_delta;
  least_error = std::min(least_error, decisive_error);
  evaluations_without_gain = gained ? 0 : evaluations_without_gain + 1;
  evaluations_on_plateau = gained ? 0 : evaluations_on_plateau + 1;
  if (evaluations_on_plateau > config.plateau_patience) {
    learning_rate_scale *= config.plateau_factor;
    evaluations_on_plateau = 0;
  }
  if (config.patience > 0 && evaluations_without_gain >= config.patience) finished = true;
}

void fields(Archive& archive, EarlyStopping& stopping) {
  archive_points(archive, stopping.points);
  archive("finished", stopping.finished);
  archive("error", stopping.error);
  archive("outputs", stopping.outputs);
  archive("least_error", stopping.least_error);
  archive("evaluations_without_gain", stopping.evaluations_without_gain);
  archive("evaluations_on_plateau", stopping.evaluations_on_plateau);
  archive("best", stopping.best);
  archive("best_error", stopping.best_error);
  archive("best_weights", stopping.best_weights);
  archive("best_outputs", stopping.best_outputs);
}

}  // namespace tabmlp
