#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "schema/values.h"

// Detects an id that repeats, such as a customer's. Rows with the same id resemble each other more
// than rows of a new id will, so splitting them between training and validation would flatter the
// score.
namespace tabmlp {

// The columns to group the splits by, with a notice for the user.
struct RepeatedIds {
  // The columns that together are the id. Empty if there are too few ids to make fair folds.
  std::vector<std::string> columns;
  std::string message;  // tells the user which of the two is the case, and how to choose
};

// Nothing if every row has its own id, if all share one, or if the options choose the split.
std::optional<RepeatedIds> find_repeated_ids(const Table& table, const Schema& schema,
                                             const Options& options);

// Reads several columns as one, whose levels are the combinations of theirs. A row is missing if
// any of its cells is.
Values read_groups(const Table& table, const Schema& schema, std::span<const std::string> names);

}  // namespace tabmlp
