#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "features/raw_column.h"

namespace tabmlp {

// A column read as dates, with one order of day and month throughout.
class Dates {
 public:
  // `known` is the order that training froze, if any.
  Dates(const RawColumn& raw, DateOrder known);

  [[nodiscard]] bool order_is_settled() const { return !doubt_ && !conflict_; }
  void require_order() const;

  std::vector<double> seconds;  // since 1970; NaN for a gap or a cell that is no date
  std::size_t count = 0;        // of cells that are dates in one order or the other
  DateOrder order;

 private:
  const RawColumn& raw_;
  std::optional<std::size_t> doubt_;     // a row that reads either way, with nothing to choose by
  std::optional<std::size_t> conflict_;  // a row that only reads in the other order
};

// A quick look at a few cells, to spare most columns the full reading.
bool may_hold_dates(const RawColumn& raw);

}  // namespace tabmlp
