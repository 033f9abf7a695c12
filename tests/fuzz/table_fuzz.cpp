// Any bytes are either read, typed and read again under their own schema, or refused with an Error.

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "schema/open.h"
#include "schema/values.h"

namespace tabmlp {
namespace {

void check(bool condition) {
  if (!condition) std::abort();
}

void read_all_columns(const Table& table, const Schema& schema) {
  std::vector<const ColumnSchema*> columns;
  for (const ColumnSchema& column : schema.columns) columns.push_back(&column);
  for (const Values& values : read_values(table, schema, columns, 1, Context{})) {
    check(values.rows() == table.rows() && values.keys.size() == values.labels.size());
    for (const double number : values.numbers) check(!std::isinf(number));
    for (const std::int32_t code : values.codes)
      check(code >= -1 && code < std::ssize(values.keys));
  }
}

void read(const std::string& path, std::size_t choice) {
  Options options{.skip_bad_rows = choice % 2 == 1, .threads = 1};
  if (choice % 7 == 0) options.encoding = "cp1252";
  if (choice % 11 == 0) options.date_format = "%d/%m/%Y";
  const Table table = read_table(path, options);
  if (choice % 3 == 0) options.target = {table.names().back()};
  const Schema schema = infer_schema(table, options, {});
  read_all_columns(table, schema);
  read_all_columns(open_table(path, schema, Purpose::score, options, {}).rest(), schema);
}

}  // namespace
}  // namespace tabmlp

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::FILE* file = std::tmpfile();
  tabmlp::check(file != nullptr && std::fwrite(data, 1, size, file) == size);
  std::rewind(file);
  try {
    // The length picks the options, so that any table can serve as a seed.
    tabmlp::read("/dev/fd/" + std::to_string(fileno(file)), size);
  } catch (const tabmlp::Error& error) {
    tabmlp::check(std::string_view(error.what()).find('\n') == std::string_view::npos);
  }
  std::fclose(file);
  return 0;
}
