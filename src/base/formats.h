#pragma once

#include <string>
#include <string_view>

#include "base/named.h"
#include "tabmlp/context.h"

// Maps the extension of an output's name to a file format, and refuses names that would mislead.
namespace tabmlp {

// `none` is for a name with no known extension, and `other` for a format that tabmlp never writes.
enum class Format { none, csv, tsv, parquet, arrow, arrows, npz, onnx, html, toml, model, other };
TABMLP_ENUM_NAMES(Format, {none, "none"}, {csv, "csv"}, {tsv, "tsv"}, {parquet, "parquet"},
                  {arrow, "arrow"}, {arrows, "arrows"}, {npz, "npz"}, {onnx, "onnx"},
                  {html, "html"}, {toml, "toml"}, {model, "model"}, {other, "other"})

// Both ignore letter case. The format is the one named before any .gz.
Format format_of(std::string_view path);
bool is_gzip_name(std::string_view path);

// The formats that only Context::encode_table can write.
bool is_columnar(Format format);

enum class Output { table, history, model, checkpoint, report, recipe, onnx, npz };

// Throws UsageError if the extension names a format in which this output cannot be written.
void check_output_name(const std::string& path, Output output, const Context& context = {});

}  // namespace tabmlp
