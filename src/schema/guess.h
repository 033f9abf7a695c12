#pragma once

#include <optional>
#include <string>

#include "schema/raw_column.h"

namespace tabmlp {

struct TypeGuess {
  ColumnType type;
  std::string why{};      // empty where no one would be surprised
  bool named_id = false;  // its name, and not only its cells, say that it is an id
};

TypeGuess guess_type(const RawColumn& raw);

// Whether a word that is not among the spellings of a gap plainly stands for one among numbers.
bool is_placeholder(const std::string& word);

bool holds_times(const RawColumn& raw);  // of day

// Numeric or date if the cells are, however few or distinct they may be.
std::optional<ColumnType> ordered_type(const RawColumn& raw);

struct TaskGuess {
  Task task;
  std::string why;
};

TaskGuess guess_task(const RawColumn& target);

}  // namespace tabmlp
