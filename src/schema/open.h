#pragma once

#include <optional>
#include <string>

#include "schema/schema.h"
#include "table/reader.h"

// Opens files of new rows for a trained model, whose column names help to find the header.
namespace tabmlp {

// Under --skip-bad-rows, damaged rows are skipped when scoring, but never when predicting.
enum class Purpose { predict, score };

// `options` are this run's own, not those saved in the model. Call next() on the result to stream
// the file, or rest() to read all of it.
TableReader open_table(const std::string& path, const Schema& schema, Purpose purpose,
                       const Options& options, const Context& context);

// The rows of the file that the option `valid` names, if any.
std::optional<Table> read_validation(const Schema& schema, const Options& options,
                                     const Context& context);

}  // namespace tabmlp
