#pragma once

#include <string>
#include <string_view>

#include "tabmlp/context.h"

// Files that are not delimited text. Each function takes the start of the file called `name`, and
// throws an error that names its format and the remedy.
namespace tabmlp {

// Judges by magic numbers, after any gzip has been undone.
void refuse_binary_formats(std::string_view bytes, const std::string& name, const Context& context);

// Judges by the shape of the first lines.
void refuse_text_formats(std::string_view text, const std::string& name);

// A folder is a table only to a host that reads Parquet.
void refuse_folder(const std::string& path, const std::string& name);

}  // namespace tabmlp
