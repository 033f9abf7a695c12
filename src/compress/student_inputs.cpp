#include "compress/student_inputs.h"

#include <algorithm>
#include <numeric>

namespace tabmlp {
namespace {

constexpr int kMostGenerated = 8;
// An embedding of a number's exact values is costly, so members of this much weight must read it.
constexpr double kWeightForExactValues = 0.3;

std::vector<int> dense_columns_of(const Network& network) {
  std::vector<int> columns(network.dense);
  for (int input = 0; input < network.dense; ++input) columns[input] = network.dense_column(input);
  return columns;
}

}  // namespace

InputChoice choose_student_inputs(const ModelParts& parts) {
  const InputShape shape = parts.encoder.shape();
  std::vector<double> dense(shape.dense), levels(shape.level_columns.size());
  InputChoice choice;
  for (const Member& member : parts.members) {
    const TrainedMlp* mlp = member.mlp();
    for (const int column : mlp != nullptr ? dense_columns_of(mlp->network())
                                           : std::get<Ridge>(member.predictor).columns)
      dense[column] += member.weight;
    for (const LevelTable& table : member.target_encoder.tables)
      levels[table.first] += table.first == table.second ? member.weight : 0;
    if (mlp == nullptr) continue;
    for (const CategoricalEmbedding& embedding : mlp->network().categorical_embeddings)
      levels[embedding.column] += member.weight;
    choice.sparse |= mlp->network().sparse > 0;
  }

  std::vector<int> ranked(shape.dense);
  std::iota(ranked.begin(), ranked.end(), 0);
  std::ranges::stable_sort(ranked, std::greater(), [&](int column) { return dense[column]; });
  int generated = 0;
  for (const int column : ranked) {
    if (dense[column] > 0 &&
        (parts.encoder.formula_of(column) == nullptr || ++generated <= kMostGenerated))
      choice.dense.push_back(column);
  }
  std::ranges::sort(choice.dense);
  for (int column = 0; column < std::ssize(levels); ++column) {
    if (levels[column] > (shape.level_columns[column].numeric ? kWeightForExactValues : 0))
      choice.levels.push_back(column);
  }
  return choice;
}

void drop_unread_features(Encoder& encoder, Distribution& distribution, InputChoice& choice) {
  std::vector<bool> read(encoder.shape().dense);
  for (const int column : choice.dense) read[column] = true;
  for (const TrainedMlp& mlp : distribution.networks) {
    for (const int column : dense_columns_of(mlp.network())) read[column] = true;
  }
  // A generated feature is one dense column, with no flag and no levels, so only dense columns
  // move.
  std::vector<int> renumbered(read.size());
  std::vector<NumericEncoder> kept;
  int next = 0;
  for (int column = 0; column < std::ssize(read); ++column) {
    if (!read[column] && encoder.formula_of(column) != nullptr) continue;
    renumbered[column] = next++;
    if (column < std::ssize(encoder.numerics)) kept.push_back(encoder.numerics[column]);
  }
  encoder.numerics = std::move(kept);
  for (int& column : choice.dense) column = renumbered[column];
  for (TrainedMlp& mlp : distribution.networks) {
    Network network = mlp.network();
    for (int& column : network.dense_columns) column = renumbered[column];
    mlp = {network, mlp.parameters()};
  }
}

}  // namespace tabmlp
