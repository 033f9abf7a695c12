#include "base/formats.h"

#include <array>
#include <utility>

#include "base/fail.h"
#include "base/strings.h"

namespace tabmlp {
namespace {

// Each extension has a space on both sides.
constexpr auto kExtensions = std::to_array<std::pair<Format, std::string_view>>({
    {Format::csv, " csv "},
    {Format::tsv, " tsv tab "},
    {Format::parquet, " parquet pq parq "},
    {Format::arrow, " arrow feather ipc "},
    {Format::arrows, " arrows "},
    {Format::npz, " npz "},
    {Format::onnx, " onnx "},
    {Format::html, " html htm "},
    {Format::toml, " toml "},
    {Format::model, " tabmlp safetensors "},
    {Format::other, " xlsx xlsm xlsb xls ods psv json jsonl ndjson xml yaml yml arff svm libsvm "},
    {Format::other, " orc avro npy h5 hdf hdf5 nc mat db sqlite sqlite3 duckdb sql dta sav rds "},
    {Format::other, " rda rdata sas7bdat pkl pickle joblib pt pth keras tflite pb pmml gguf "},
    {Format::other, " zip bz2 xz zst zstd lz4 lzma br snappy 7z rar tar tgz gz "},
    {Format::other, " pdf png jpg jpeg gif svg md tex docx pptx ipynb "},
});

// Removes the last extension from `path`, and returns it in lower case without its dot.
std::string take_extension(std::string_view& path) {
  const std::size_t dot = path.find_last_of("./ ");
  if (dot == std::string_view::npos || path[dot] != '.') return "";
  std::string extension = ascii_lower(path.substr(dot + 1));
  path.remove_suffix(extension.size() + 1);
  return extension;
}

std::string named_extension(std::string_view path) {
  if (is_gzip_name(path)) take_extension(path);
  return take_extension(path);
}

// How an error describes one kind of output, and the extensions that it suggests.
struct Contents {
  const char* noun;
  const char* extensions;
  Format format;  // the format that it accepts, besides any formats of tables
};

Contents contents_of(Output output) {
  switch (output) {
    case Output::table: return {"a table", ".csv or .tsv", Format::csv};
    case Output::history: return {"the history", ".csv, .tsv or .npz", Format::npz};
    case Output::model: return {"a model", ".tabmlp", Format::model};
    case Output::checkpoint: return {"a checkpoint", ".checkpoint", Format::model};
    case Output::report: return {"a report", ".html", Format::html};
    case Output::recipe: return {"a recipe", ".toml", Format::toml};
    case Output::onnx: return {"an ONNX graph", ".onnx", Format::onnx};
    case Output::npz: break;
  }
  return {"a network's weights", ".npz", Format::npz};
}

}  // namespace

bool is_gzip_name(std::string_view path) {
  const std::string extension = take_extension(path);
  return extension == "gz" || extension == "gzip";
}

Format format_of(std::string_view path) {
  const std::string word = ' ' + named_extension(path) + ' ';
  for (const auto& [format, extensions] : kExtensions) {
    if (extensions.find(word) != std::string_view::npos) return format;
  }
  return Format::none;
}

bool is_columnar(Format format) {
  return format == Format::parquet || format == Format::arrow || format == Format::arrows;
}

void check_output_name(const std::string& path, Output output, const Context& context) {
  const Format format = format_of(path);
  const Contents contents = contents_of(output);
  const bool is_table = output == Output::table || output == Output::history;
  if (is_table && is_columnar(format)) {
    if (is_gzip_name(path)) {
      fail<UsageError>("cannot write {}: readers of .{} files do not unzip them; leave out the .gz",
                       path, named_extension(path));
    }
    if (context.encode_table) return;
    fail<UsageError>(
        "cannot write {}: Parquet and Arrow are written only by the Python package and its command "
        "(`pip install tabmlp`); here, end the name in {}",
        path, contents.extensions);
  }
  if (format == Format::none || format == contents.format) return;
  if (is_table && (format == Format::csv || format == Format::tsv)) return;
  const bool has_export =
      output == Output::model && (format == Format::onnx || format == Format::npz);
  fail<UsageError>("cannot write {} to {}, since the name promises the .{} format; end it in {}{}",
                   contents.noun, path, named_extension(path), contents.extensions,
                   has_export ? ", and export the model afterwards" : "");
}

}  // namespace tabmlp
