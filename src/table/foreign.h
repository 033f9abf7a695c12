#pragma once

#include <string>
#include <string_view>

#include "tabmlp/context.h"

// Recognises files that are not delimited text, so that the error can name the format and a remedy.
// Each function throws that error or does nothing. `name` is what messages call the file.
namespace tabmlp {

// Checks the magic numbers at the start of a file, after any gzip has been undone.
void refuse_binary_formats(std::string_view bytes, const std::string& name, const Context& context);

// Checks the first lines for JSON, ARFF, HTML, XML and libsvm.
void refuse_text_formats(std::string_view text, const std::string& name);

// Only the Python package can read a folder, which must then hold Parquet files.
void refuse_folder(const std::string& path, const std::string& name);

}  // namespace tabmlp
