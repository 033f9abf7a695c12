#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "tabmlp/model.h"

// Replaces an ensemble by one small network that imitates it, which is known as distillation.
namespace tabmlp {

struct CompressOptions {
  std::optional<int> threads{};
  std::uint64_t seed = 0;
};

// How a small model compares with its ensemble, on given rows that it did not train on.
struct Compression {
  std::size_t rows = 0;
  // The fraction of rows with the same label or, for a regression, the R2 against the ensemble's
  // predictions.
  double agreement = 0;
  double mean_difference = 0;  // The mean absolute difference of predictions or probabilities.
  // The model's metric for both, or NaN if the rows have no targets. The ensemble may have trained
  // on them.
  double ensemble_score = kNoValue, score = kNoValue;
  std::size_t ensemble_bytes = 0, bytes = 0;
  double speed_up = 0;  // Of encoding and predicting many rows.
};

// Those fields by name.
std::vector<std::pair<std::string, double>> figures_of(const Compression& compression);

struct CompressedModel : Model {
  using Model::Model;

  Compression compression;
};

// `table` has rows like those that will be predicted, such as the training rows, and needs no
// targets. The result keeps the model's calibration, decision rule and intervals. The model must be
// of a tuned preset.
CompressedModel compress(const Model& model, const Table& table,
                         const CompressOptions& options = {}, const Context& context = {});

}  // namespace tabmlp
