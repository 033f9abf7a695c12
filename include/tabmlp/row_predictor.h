#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "tabmlp/model.h"

namespace tabmlp {

// Predicts one row at a time, to the same bits as Model::predict and without allocating, so long as
// levels are spelled as in training and there is no text column. Each thread needs its own.
class RowPredictor {
 public:
  explicit RowPredictor(Model model);
  RowPredictor(RowPredictor&&) noexcept;
  RowPredictor& operator=(RowPredictor&&) noexcept;
  ~RowPredictor();

  // The columns that the model reads; set() takes a position among them.
  [[nodiscard]] const std::vector<std::string>& columns() const;
  [[nodiscard]] std::size_t column(std::string_view name) const;

  // A cell keeps its value until it is set again, and starts as a gap: NaN, or an empty string.
  void set(std::size_t column, double value);  // a number, or a date in seconds since 1970
  void set(std::size_t column, std::string_view value);  // a level or a text

  // One value for each target, or each class's probability. They last until the next call.
  std::span<const double> predict();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace tabmlp
