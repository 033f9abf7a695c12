#pragma once

#include <optional>
#include <string>

#include "schema/raw_column.h"

// The heuristics that guess a column's type, and the task, when no option gives them.
namespace tabmlp {

struct TypeGuess {
  ColumnType type;
  std::string why{};      // the reason for a notice, or empty if the type is obvious
  bool named_id = false;  // its name, and not only its cells, shows that it is an id
};

TypeGuess guess_type(const RawColumn& raw);

// Whether a word such as "-" or "unknown" clearly means a missing value among numbers, although it
// could be a category elsewhere.
bool is_placeholder(const std::string& word);

bool holds_times(const RawColumn& raw);  // of day

// The type of a column that must be ordered, as for --time: date, numeric or nothing. Unlike
// guess_type(), it never takes the column for an id or a constant.
std::optional<ColumnType> ordered_type(const RawColumn& raw);

struct TaskGuess {
  Task task;
  std::string why;
  bool may_be_counts = false;  // The classes could be counts of events instead.
};

TaskGuess guess_task(const RawColumn& target);

}  // namespace tabmlp
