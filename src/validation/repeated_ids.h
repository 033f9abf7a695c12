#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "schema/values.h"

namespace tabmlp {

// Rows with one id, such as a customer's, are more alike than a new id's rows will be to any of
// them. They must therefore stay on one side of every split.
struct RepeatedIds {
  // The columns that together are the id. Empty if there are too few ids to make fair folds.
  std::vector<std::string> columns;
  std::string message;  // tells the user which of the two is the case, and how to choose
};

// Nothing if every row has its own id, if all share one, or if the options choose the split.
std::optional<RepeatedIds> find_repeated_ids(const Table& table, const Schema& schema,
                                             const Options& options);

// Some columns as one, whose levels are the combinations of theirs. A row with any gap is a gap.
Values read_groups(const Table& table, const Schema& schema, std::span<const std::string> names);

}  // namespace tabmlp
