#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/thread_pool.h"
#include "encode/inputs.h"
#include "encode/numeric_encoder.h"
#include "encode/sparse_encoder.h"
#include "encode/tfidf.h"
#include "schema/schema.h"
#include "schema/values.h"
#include "tabmlp/options.h"

namespace tabmlp {

// Textbook presets make every category a sparse one-hot. Tuned ones make a few levels a dense,
// centred one-hot, and leave more to an embedding.
enum class CategoryForm { sparse, dense, embedded };
TABMLP_ENUM_NAMES(CategoryForm, {sparse, "sparse"}, {dense, "dense"}, {embedded, "embedded"})

// A tuned model stores a level, a term or a statistic only if this many rows stand behind it, so
// that its file gives no single row away.
inline constexpr int kFewestRowsToStore = 2;

// What the robust scale and smooth clip make of a rare 0/1 column, roughly.
inline constexpr float kOneHot = 1.3F;

struct CategoryEncoder {
  int source = 0;  // among the feature columns
  CategoryForm form = CategoryForm::sparse;
  std::vector<std::string> keys{};    // in byte order; the empty key is the level of gaps
  std::vector<std::string> labels{};  // how each was typed
  int majority = -1;                  // the level of more than half the rows, if any

  [[nodiscard]] int levels() const { return static_cast<int>(keys.size()); }
  [[nodiscard]] int level_of(std::string_view key) const;  // -1 if unseen
  // Two levels share one column, as -1 and 1.
  [[nodiscard]] int dense_width() const {
    return form != CategoryForm::dense ? 0 : levels() == 2 ? 1 : levels();
  }
  void write_one_hot(int level, float* zeroed) const;
};

struct TextEncoder {
  int source = 0;
  Tfidf tfidf{};
};

// A column of Inputs::levels.
struct LevelColumn {
  int levels = 0;        // with the unseen one
  bool numeric = false;  // the exact values of a numeric column
};

// The sizes of an encoder's Inputs.
struct InputShape {
  int dense = 0;
  int sparse = 0;
  std::vector<int> knots;
  std::vector<LevelColumn> level_columns;

  [[nodiscard]] bool has_level_column(int column) const {
    return column >= 0 && column < std::ssize(level_columns);
  }
  [[nodiscard]] bool empty() const { return dense + sparse == 0 && level_columns.empty(); }
};

// What was odd in a feature column's cells, counted over every call that is given it.
struct EncodingCounts {
  std::size_t missing_count = 0;
  std::size_t unseen = 0;
};

// Turns typed columns into a network's inputs. Its `columns` are a schema's features, in order.
//
//   dense   numerics | flags for their gaps | one-hots of few levels
//   levels  categories of many levels | exact values
//   sparse  one-hots | TF-IDF | a sparse matrix
struct Encoder {
  std::vector<NumericEncoder> numerics;
  std::vector<CategoryEncoder> categories;
  std::vector<TextEncoder> texts;
  std::optional<SparseEncoder> matrix;

  [[nodiscard]] InputShape shape() const;

  // Adds every row of `columns` to `inputs`. `encoding_counts` has one entry for each column, or
  // none.
  void append(std::span<const Values> columns, Inputs& inputs, ThreadPool& pool,
              std::span<EncodingCounts> encoding_counts = {}, const Context& context = {}) const;

  // Without allocating, into what one_row() gave. The columns have one row, and each category's
  // code is its level.
  [[nodiscard]] Inputs one_row() const;
  void encode_row(std::span<const Values> columns, Inputs& inputs) const;
};

// What a preset asks of the encoder.
struct EncoderConfig {
  // Numbers get a robust scale and knots, and categories of many levels an embedding. Without it,
  // numbers are scaled as the options say and every category is a one-hot, as in scikit-learn.
  bool embeddings = false;
  int fewest_rows = 1;       // A level or a term is stored only if this many rows hold it.
  bool sort_inputs = false;  // The order of the table's columns then does not change the model.
};

// Learns from `rows` alone. `options` are resolved.
Encoder fit_encoder(const Schema& schema, std::span<const Values> columns, RowSpan rows,
                    const EncoderConfig& config, const Options& options, ThreadPool& pool,
                    const Context& context);

void fields(Archive& archive, CategoryEncoder& category);
void fields(Archive& archive, TextEncoder& text);
void archive_encoder(Archive& archive, Encoder& encoder, const Schema& schema);

}  // namespace tabmlp
