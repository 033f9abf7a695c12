#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tabmlp/model.h"

// Low-latency prediction of single rows, for serving.
namespace tabmlp {

// Predicts one row at a time, with results identical to those of Model::predict. It allocates no
// memory, provided that categories are spelled as in training and the model has no text column.
// Each thread needs its own RowPredictor.
class RowPredictor {
 public:
  explicit RowPredictor(Model model);
  RowPredictor(RowPredictor&&) noexcept;
  RowPredictor& operator=(RowPredictor&&) noexcept;
  ~RowPredictor();

  // The columns that the model reads. set() takes an index into this list, which column() looks up.
  [[nodiscard]] const std::vector<std::string>& columns() const;
  [[nodiscard]] std::size_t column(std::string_view name) const;

  // A cell starts as missing, and keeps its value until it is set again. NaN makes a number missing
  // again, and an empty string does so for a category or a text.
  void set(std::size_t column, double value);  // a number, or a date in seconds since 1970
                                               // A category or a text. A number or a date is parsed
                                               // as a cell of a file is, which allocates.
  void set(std::size_t column, std::string_view value);

  // Returns one value for each target, or each class's probability for Model::label_of(). It is NaN
  // if an exposure is missing or negative. The span is valid until the next call.
  std::span<const double> predict();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tabmlp
