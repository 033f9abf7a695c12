#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "encode/encoder.h"

// Finds which columns matter, and which arithmetic on them says more than they do one by one. The
// search reads the targets, so each fold has its own, on its training rows.
namespace tabmlp {

// How much evidence there is that a column says something of the targets. A column that matters
// only together with another may show none.
enum class Evidence : std::uint8_t {
  ignored,  // As `none`, in a table so wide that no network reads all such columns.
  none,
  weak,    // About one useless column in four shows this much.
  strong,  // Hardly any useless column of the table does.
};

struct FeatureSelection {
  std::vector<Formula> formulas;   // The most useful first.
  std::vector<Evidence> evidence;  // One for each feature column.
  bool sparse_helps = true;        // Text or a sparse matrix adds to what the other columns say.
};

// The data that one search reads.
struct SearchJob {
  const Schema& schema;
  std::span<const Values> columns;
  const Encoder& encoder;  // It has no generated features yet.
  const Inputs& inputs;
  const Targets& targets;
  std::size_t classes;  // It is 0 for regression.
  RowSpan rows;
  std::uint64_t seed;
  int most_formulas;  // The effort grows with this. Cycles of Unix times do not count towards it.
};

FeatureSelection select_features(const SearchJob& job);

// Chooses the inputs of the columns that show at least the `least` evidence, and those of the
// selection's first `most_formulas` formulas, which the encoder must have.
InputChoice choose_inputs(const Encoder& encoder, const FeatureSelection& selection, Evidence least,
                          int most_formulas);

}  // namespace tabmlp
