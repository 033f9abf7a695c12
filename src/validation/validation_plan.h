#pragma once

#include <vector>

#include "metrics/labels.h"
#include "validation/dataset.h"

// Which rows train, which validate and which are held out, in the order of prepare_dataset.
namespace tabmlp {

// The option `group` or, unless the user chose how to split, the id columns if their values repeat.
std::vector<std::string> choose_group_columns(const Table& table, const Schema& schema,
                                              const Options& options, bool has_valid_table,
                                              const Context& context);

// With `keys`, those of a Sampling, it splits by lots.
Splitter make_splitter(const Table& table, const TargetColumns& target_columns,
                       std::span<const double> keys, const Dataset& dataset);

// Settles the kind of validation in the problem's options, sets any held-out rows aside, and
// returns the others.
Rows hold_out(Dataset& dataset, const Rows& rows, bool has_valid_table, const Context& context);

// Splits the `candidates`. `dropped` rows may validate, and never train.
void plan_splits(Dataset& dataset, const Table& table, const Rows& candidates,
                 const std::vector<bool>& dropped, const Context& context);

}  // namespace tabmlp
