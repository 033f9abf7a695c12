#pragma once

#include <string_view>
#include <vector>

#include "encode/feature_search.h"
#include "mlp/inference.h"
#include "tabmlp/model.h"

// A network as a member of an ensemble. member.h says what each kind of member must offer.
namespace tabmlp {

// A network that is exactly what the options say, as under the presets plain and perceptron.
struct PlainMlpConfig {};

// A network of a tuned preset. The recipe is RealMLP's (Holzmüller and others, 2024), made smaller
// and quicker. Averaging over folds does much of what dropout would, so most have little of that.
struct TunedMlpConfig {
  std::vector<int> hidden{};
  Activation activation = Activation::mish;
  double epochs = 0;          // This many at 10,000 rows, and more on smaller tables.
  double batch_factor = 0.5;  // It multiplies the batch size that the number of rows calls for.
  Schedule schedule = Schedule::cycles;
  double learning_rate = 0.1;
  double weight_decay = 0.02;
  double dropout = 0;
  double epsilon = 1e-8;
  double text_learning_rate = 0.1;  // It multiplies `learning_rate` for the weights of terms.

  int numeric_width = 3;
  double initial_frequency = 0;  // See initialise_tuned().
  bool embed_categories = true;
  bool embed_exact_values = false;  // Numbers that recur are also embedded, as if they were levels.
  bool target_encoding = false;
  bool always_reads_text = false;  // Text may matter only together with another column.
  int generated = 0;  // It reads up to this many generated features, besides cycles of Unix times.
  Evidence screening = Evidence::none;  // It reads the columns that show at least this much.

  double drop_ratio = 0;  // See StoppingConfig.
};

constexpr std::string_view kind_of(const TrainedMlp& /*mlp*/) { return "mlp"; }
inline double forward_flops(const TrainedMlp& mlp) { return mlp.network().forward_flops(); }
std::vector<LayerSummary> summarise(const TrainedMlp& mlp);
bool fits(const TrainedMlp& mlp, const InputShape& shape, int target_encoded, int outputs);
void fields(Archive& archive, TrainedMlp& mlp);

}  // namespace tabmlp
