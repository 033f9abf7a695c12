#pragma once

#include <string>
#include <utility>
#include <vector>

#include "schema/open.h"
#include "schema/schema.h"
#include "schema/values.h"
#include "support/scratch.h"

namespace tabmlp {

using Strings = std::vector<std::string>;

template <class Make>
Strings generated(int rows, const Make& make) {
  Strings cells;
  for (int row = 0; row < rows; ++row) cells.push_back(make(row));
  return cells;
}

class Reading : public testing::Test {
 protected:
  Values values(const Table& table, const std::string& name = "x") {
    const std::vector columns = {&schema.column(name)};
    return read_values(table, schema, columns, 1, context)[0];
  }
  // Infers the schema of a lone column and reads it.
  Values learn(const Strings& cells, const Options& options = {}, const std::string& name = "x") {
    const Table table({{name, cells}});
    schema = infer_schema(table, options, context);
    return values(table, name);
  }
  Values learn_file(const std::string& text, const Options& options = {}) {
    const Table table = read_table(scratch.write("t.csv", text), options);
    schema = infer_schema(table, options, context);
    return values(table, schema.columns[0].name);
  }
  Values apply(const Strings& cells) { return values(Table({{"x", cells}})); }
  Table open(const std::string& text) {
    return open_table(scratch.write("new.csv", text), schema, Purpose::predict, {}, context).rest();
  }
  std::string type_of(const std::string& name, const Strings& cells) {
    learn(cells, {}, name);
    return name_of(schema.columns[0].type);
  }
  std::string task_of(const Strings& cells, Options options = {}, const std::string& name = "x") {
    options.target = {name};
    learn(cells, options, name);
    return name_of(schema.task);
  }

  // Reads the column x of a file that comes in these chunks.
  std::vector<Values> stream(const std::vector<Strings>& chunks) {
    ValueNotices total;
    std::vector<Values> values;
    for (const Strings& cells : chunks) {
      const std::vector columns = {&schema.column("x")};
      values.push_back(read_values(Table({{"x", cells}}), schema, columns, 1, total)[0]);
    }
    total.report(context);
    return values;
  }
  // The warnings since the last call.
  Strings warned() { return std::exchange(warnings, {}); }

  Scratch scratch;
  Schema schema;
  Strings notices, warnings;
  Context context{.on_notice = [this](const std::string& text) { notices.push_back(text); },
                  .on_warning = [this](const std::string& text) { warnings.push_back(text); }};
};

}  // namespace tabmlp
